/* What the public API calls a lighting: a value that names files, and what has been read of them.
 */
#pragma once

#include "base/os/folder.h"
#include "lighting/lamp_edits.h"
#include "lighting/lighting.h"

typedef lumat_lighting_value LightingValue;

/* A file as it was last read. `key` is a hash of its name and of how it was read. */
typedef struct {
    uint64_t key;
    Image *image;
} ReadPicture;

typedef struct {
    ReadPicture panoramas[MAX_SET_PANORAMAS], plate;
    ReadPicture edited[MAX_SET_PANORAMAS]; /* The panoramas, if their own lamps are changed. */
    const Image *unedited;                 /* The first. */
    Image *dark;                           /* What a fill is added to, if it shines alone. */
    Set *set;
    LIST(float) weights;
    uint64_t set_key, projection_key, weights_key;
    bool has_been_seen; /* From then on, panoramas are read at their full size. */

    /* What the public calls lend to their callers. */
    Localized localized;
    Image *previews[2];
} LightingFiles;

/* How a shot has moved the lighting. */
typedef struct {
    bool is_numbered, is_placed;
    uint32_t number;
    lumat_position at;
    double turn;
} Motion;

typedef struct lumat_lighting {
    LightingValue value;
    Names owned; /* All that the value points to, but for its lamps. */
    LIST(lumat_lamp) lamps;
    lumat_position at;
    Motion motion;

    Lighting given; /* What the caller has in memory: an environment, a plate and weights. */
    lumat_picture_fn read;
    void *reader;
    LightingFiles *files;
} Recipe;

Recipe *recipe_new(Context *ctx);
void recipe_free(Recipe *recipe);
void recipe_release(Recipe **recipe);

/* These check and copy. If they fail, the recipe is as it was. */
bool recipe_set(Context *ctx, Recipe *recipe, const LightingValue *value);
bool recipe_add_lamp(Context *ctx, Recipe *recipe, lumat_lamp lamp);
bool recipe_set_weights(Context *ctx, Recipe *recipe, const float *weights, uint32_t lights);

/* A new recipe with this value, which borrows the pictures and the set that `from` resolved to. */
Recipe *recipe_twin(Context *ctx, const Recipe *from, LightingValue value, const Lighting *read);

/* Fails if its parts do not go together. It reads nothing. */
bool recipe_check(Context *ctx, const Recipe *recipe);

/* Reads the files that it has not yet, in this colour space. The lighting borrows from it. */
bool recipe_resolve(Context *ctx, const Recipe *recipe, Primaries space, Lighting *lighting);

/* The same for a caller that shows the panorama only as the lighting's own background. */
bool recipe_resolve_light(Context *ctx, const Recipe *recipe, Primaries space, Lighting *lighting);

/* Relative paths start beside `file`, which messages name too. It may be NULL. */
bool recipe_parse(Context *ctx, Recipe *recipe, const char *text, const char *file);

/* With paths from `file`, or from the root if that is NULL. */
struct json_t *value_as_json(Context *ctx, const LightingValue *value, const char *file);
char *recipe_format(Context *ctx, const Recipe *recipe, const char *file);
