/* What lights a subject: the sum of an environment, lamps and a dome's weights, each of which may
 * be absent. The environment is a panorama, or a set as it is seen from the subject's position.
 *
 * A lighting is a value that suits any stage or scene. docs/lighting.md gives its JSON form. */
#ifndef LUMAT_LIGHTING_H
#define LUMAT_LIGHTING_H

#include <lumat/set.h>

/* A distant lamp. Outside a stage's dome, it moves to the nearest point of the rim, with a warning.
 */
typedef struct lumat_lamp {
    double direction[3]; /* Toward it, at any length. */
    double irradiance[3];
    double degrees; /* Its diameter, from 0 to 180. The Sun's is 0.53. */
    bool fixed;     /* The lighting's rotation does not turn it. */
} lumat_lamp;

/* Where a panorama on a set was shot. */
typedef struct lumat_viewpoint {
    lumat_position position;
    double turn; /* Degrees about +Y by which to turn it, so that it fits the mesh. */
} lumat_viewpoint;

typedef struct lumat_rgb {
    double at[3];
} lumat_rgb;

/* A change to one of the panorama's own suns, lamps or windows. Directions are before the
 * lighting's rotation. On a set, they start where the first panorama was shot. */
typedef struct lumat_lamp_edit {
    double near[3]; /* It picks the lamp that is nearest to this direction, within 25 degrees. */
    double to[3];   /* Where that moves to. With all zeros it stays. */
    double gain, tint[3];
    bool off;
} lumat_lamp_edit;

/* All that a lighting file can say. Each field is the option of the same name. */
typedef struct lumat_lighting_value {
    size_t struct_size;
    const char *const *env; /* Panoramas. Several need a set. */
    size_t env_count;
    const char *const *set;
    size_t set_count;
    const lumat_viewpoint *from; /* One for each panorama on the set. */
    size_t from_count;
    const lumat_position *at; /* The subject's place in the set. NULL is the origin. */
    double scale, rotate, heading;
    const lumat_lamp *lamps;
    size_t lamp_count;
    const char *weights, *plate;
    const char *layer, *untagged; /* For reading its pictures, unless the context has its own. */
    bool background, dome_only;
    bool env_off;        /* The environment gives no light, but may still be the background. */
    const char *quality; /* "draft", "normal" or "best". NULL is normal. */

    const double *gain,
        *tint; /* One number, and r, g, b, that multiply the environment. NULL is 1. */
    const lumat_lamp_edit *env_lamps;
    size_t env_lamp_count;

    /* The environment is multiplied by `gel`, and then `fill` is added to it as radiance. Each has
     * one colour, or one for each light of a geodesic dome of up to 642, and is smooth between
     * those. Both turn with the environment. The fill shines even with no panorama, or with
     * `env_off`. */
    const lumat_rgb *gel;
    size_t gel_count;
    const lumat_rgb *fill;
    size_t fill_count;
} lumat_lighting_value;

/* It reads the files that it names when it is first used, in the colour space of the stage or
 * scene, and keeps them until their names change. One call at a time may use it. */
typedef struct lumat_lighting lumat_lighting;

/* A new lighting is dark. */
LUMAT_API lumat_status lumat_lighting_new(lumat_context *ctx, lumat_lighting **lighting);
LUMAT_API void lumat_lighting_free(lumat_lighting *lighting);

/* The lighting owns what this returns, until it is changed. */
LUMAT_API const lumat_lighting_value *lumat_lighting_get(const lumat_lighting *lighting);

/* Copies the value, and all that it points to. */
LUMAT_API lumat_status lumat_lighting_set(lumat_context *ctx, lumat_lighting *lighting,
                                          const lumat_lighting_value *value);

/* A new lighting from a file. */
LUMAT_API lumat_status lumat_lighting_open(lumat_context *ctx, const char *path,
                                           lumat_lighting **lighting);

/* Changes what this JSON object has keys for, and leaves the rest. */
LUMAT_API lumat_status lumat_lighting_parse(lumat_context *ctx, lumat_lighting *lighting,
                                            const char *json);

/* Its JSON, for free(), with every path from the root. These two fail if it borrows a picture or a
 * set, which has no name. */
LUMAT_API lumat_status lumat_lighting_format(lumat_context *ctx, const lumat_lighting *lighting,
                                             char **json);

/* The same as a file, with paths from that file. */
LUMAT_API lumat_status lumat_lighting_write(lumat_context *ctx, const lumat_lighting *lighting,
                                            const char *path);

/* A lighting for another thread. It borrows the pictures and the set that `from` has read or
 * borrowed, which must stay as they are. */
LUMAT_API lumat_status lumat_lighting_copy(lumat_context *ctx, lumat_lighting *from,
                                           lumat_lighting **copy);

/* Gives the picture in a file, which must last until the same picture is asked for again. `index`
 * counts the panoramas, and is LUMAT_PLATE for the plate. NULL is a failure. */
typedef const lumat_image *(*lumat_picture_fn)(void *user, size_t index, const char *file);
#define LUMAT_PLATE SIZE_MAX

/* Has the lighting ask for its pictures at each use, for a program that watches their files. */
LUMAT_API void lumat_lighting_set_reader(lumat_lighting *lighting, lumat_picture_fn read,
                                         void *user);

/* Each of these two replaces the environment, and NULL removes it. The lighting borrows it. Call
 * again after changing the panorama's pixels. If the value then names a set, this panorama is the
 * first on it. */
LUMAT_API void lumat_lighting_use_panorama(lumat_lighting *lighting, const lumat_image *panorama);
LUMAT_API void lumat_lighting_use_set(lumat_lighting *lighting, const lumat_set *set);

/* The subject's x, y, z in the set. It starts at the origin. */
LUMAT_API void lumat_lighting_set_position(lumat_lighting *lighting, const double at[3]);

/* Turns the environment and the lamps about +Y, counter-clockwise seen from above. */
LUMAT_API lumat_status lumat_lighting_set_rotation(lumat_context *ctx, lumat_lighting *lighting,
                                                   float degrees);

/* Whether the environment shows behind the subject. At first it does not. */
LUMAT_API void lumat_lighting_set_background(lumat_lighting *lighting, bool shown);

/* A picture to put the subject and its shadow on, in place of any background. It is resampled to
 * the camera's size. The lighting borrows it, and NULL removes it. Call again after changing its
 * pixels. */
LUMAT_API void lumat_lighting_use_plate(lumat_lighting *lighting, const lumat_image *plate);

/* Whether the environment lights the subject. At first it does. */
LUMAT_API void lumat_lighting_set_environment_light(lumat_lighting *lighting, bool on);

/* A stage that holds its scene has the direct light of suns and lamps traced, and takes the rest
 * from T. With this on, every stage gives the plain product T w. At first it is off. */
LUMAT_API void lumat_lighting_set_dome_only(lumat_lighting *lighting, bool on);

/* The set's units per unit of the stage's scene. Above 0, the scene's origin stands at the
 * subject's position, and the set's lamps light each pixel from their own places. At first it is 0,
 * and they are distant. */
LUMAT_API lumat_status lumat_lighting_set_scale(lumat_context *ctx, lumat_lighting *lighting,
                                                double scale);

typedef struct lumat_lamp_opts {
    size_t struct_size;
    const float *irradiance; /* r, g, b. NULL is 1, 1, 1. */
    bool fixed;              /* These two are as in lumat_lamp. */
    double degrees;
} lumat_lamp_opts;

LUMAT_API lumat_status lumat_lighting_add_lamp(lumat_context *ctx, lumat_lighting *lighting,
                                               const double direction[3],
                                               const lumat_lamp_opts *opts);
LUMAT_API void lumat_lighting_clear_lamps(lumat_lighting *lighting);

/* Copies r, g, b for each light, in place of any earlier weights. NULL removes them. They do not
 * turn, and suit only a dome of that many lights. */
LUMAT_API lumat_status lumat_lighting_set_weights(lumat_context *ctx, lumat_lighting *lighting,
                                                  const float *weights, uint32_t lights);

typedef struct lumat_lighting_weights_opts {
    size_t struct_size;

    /* Each that is set receives a share. For a dome with a rim, either costs a second look at a
     * set. */
    double *unseen;  /* Of the sphere: what no panorama on the set saw. */
    double *outside; /* Of the environment's energy: what falls where the dome has no light. */
} lumat_lighting_weights_opts;

/* Fills `weights` with the whole lighting, as r, g, b for each of the dome's lights. Negative
 * texels count as 0. It is quick enough for every frame. */
LUMAT_API lumat_status lumat_lighting_weights(lumat_context *ctx, const lumat_lighting *lighting,
                                              const lumat_dome *dome,
                                              const lumat_lighting_weights_opts *opts,
                                              float *weights);

typedef struct lumat_lighting_panorama_opts {
    size_t struct_size;
    lumat_size
        size; /* For a set. 0 takes its first panorama's. A plain panorama keeps its own size. */
    bool preview;   /* `size` only limits the work: the result may be smaller, or larger. */
    double *unseen; /* As in lumat_lighting_weights_opts. */
} lumat_lighting_panorama_opts;

/* The environment at the subject, before rotation. It is valid until the lighting's next use. */
LUMAT_API lumat_status lumat_lighting_panorama(lumat_context *ctx, lumat_lighting *lighting,
                                               const lumat_lighting_panorama_opts *opts,
                                               const lumat_image **panorama);

/* The whole lighting as one new lat-long: turned, seen from the subject's place, and with its lamps
 * drawn in. A size of 0 is its panorama's, or at least 2048x1024 if it has lamps. */
LUMAT_API lumat_status lumat_lighting_bake(lumat_context *ctx, lumat_lighting *lighting,
                                           lumat_size size, lumat_image **panorama);

enum { LUMAT_MOST_ENV_LAMPS = 8 };

typedef struct lumat_env_lamp {
    lumat_lamp_edit edit; /* The lighting's own for this lamp, or one that changes nothing. */
    double seen[3];       /* Where the subject now sees it, before the lighting's rotation. */
} lumat_env_lamp;

/* The first panorama's own suns, lamps and windows, from the brightest. */
LUMAT_API lumat_status lumat_lighting_env_lamps(lumat_context *ctx, lumat_lighting *lighting,
                                                lumat_env_lamp lamps[LUMAT_MOST_ENV_LAMPS],
                                                size_t *count);

/* The set that it borrows or has read, or NULL. */
LUMAT_API const lumat_set *lumat_lighting_current_set(const lumat_lighting *lighting);

#endif
