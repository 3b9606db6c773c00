/* The inputs and outputs that several commands share. */
#pragma once

#include "app/command.h"
#include "app/handles.h"

#include <jansson.h>

/* The first operand, with -D, --eye and --fov. */
lumat_status open_scene(lumat_context *ctx, const Arguments *args, lumat_scene **scene);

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

bool is_exr_name(const char *path);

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
