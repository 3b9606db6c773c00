/* The inputs and outputs that several commands share. */
#pragma once

#include "arguments.h"
#include "handles.h"

#include <jansson.h>

/* The first operand, with -D, --eye and --fov. */
lumat_status open_scene(lumat_context *ctx, const Arguments *args, lumat_scene **scene);

/* These leave the image alone if their option was not given. */
lumat_status read_pattern(lumat_context *ctx, const Arguments *args, lumat_image **pattern);
lumat_status read_env(lumat_context *ctx, const Arguments *args, lumat_image **panorama);

/* With --exposure and --half, and resampled if `size` is set. */
lumat_status write_picture(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                           lumat_size size, const char *path);

#define AS_IT_IS ((lumat_size){0, 0})

/* Prints one line, and takes the reference. */
void print_json(json_t *value);
