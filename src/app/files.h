/* The inputs and outputs that several commands share. */
#pragma once

#include "app/command.h"

#include <jansson.h>

typedef struct {
    char text[LUMAT_NAME_BYTES];
} FileName;

bool has_number(const char *name);
FileName with_number(const char *name, uint32_t number);
FileName format_name(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool has_extension(const char *path, const char *extension);
Exit make_folder(const char *path);

/* Gives a context the options that hold for every file. Like a status, it is true on failure. */
bool configure_context(lumat_context *ctx, const Arguments *args);

/* That for the program's own context. It also claims the outputs that need no
 * numbering, and warns of options that have no effect. */
Exit apply_settings(lumat_context *ctx, const Arguments *args);

/* Makes sure that the job cannot read this file, unless it is the --pattern. */
lumat_status claim_output(lumat_context *ctx, const Arguments *args, const char *path);

/* Under any names. `b` may be NULL. */
bool is_same_file(const char *a, const char *b);

/* Has pictures read in a stage's own colour space. */
lumat_status adopt_colour_space(lumat_context *ctx, const lumat_transport *T);

lumat_sampling sampling_of(const Arguments *args);

/* `frame` is one of --frames, or NULL. One XML file then has $frame defined, with as many digits as
 * the first frame was written with. A scene that is open already moves to that frame. */
lumat_status open_scene(lumat_context *ctx, const Arguments *args, const char *name,
                        const uint32_t *frame, lumat_scene **scene);

/* Leaves the image alone if --pattern was not given. */
lumat_status read_pattern(lumat_context *ctx, const Arguments *args, lumat_image **pattern);

/* The dome of --stage or --lights. Declare it OWNED(chosen_dome). */
typedef struct {
    const lumat_dome *dome;
    lumat_transport *stage;
    lumat_dome *geodesic;
} ChosenDome;

void drop_chosen_dome(ChosenDome *chosen);
Exit choose_dome(lumat_context *ctx, const Arguments *args, ChosenDome *chosen);

/* A copy at `size` and in --colour-space. If neither is set, it leaves `fitted` alone. */
lumat_status fit_for_writing(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                             lumat_size size, lumat_image **fitted);

/* With --exposure, --half and --colour-space, and resampled if `size` is set. */
lumat_status write_picture(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                           lumat_size size, const char *path);

/* The same for a panorama, at its own size. */
lumat_status write_panorama(lumat_context *ctx, const Arguments *args, const lumat_image *panorama,
                            const char *path);

void warn_of_stretching(lumat_size size, lumat_size own);

/* The size that leaves a picture as it is. */
#define AS_IT_IS ((lumat_size){0, 0})

/* Prints one line, and takes the reference. */
void print_json(json_t *value);
