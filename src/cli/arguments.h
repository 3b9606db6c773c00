/* Everything that a command line can say. What it does not say is zero. */
#pragma once

#include <lumat/lumat.h>

enum { MOST_DEFINES = 256 };

typedef struct {
    bool given;
    double at[3];
} Position;

typedef struct {
    const char *items[MOST_DEFINES];
    size_t count;
} Texts;

typedef struct {
    char **operands;
    const char *output;
    uint32_t threads;
    bool quiet, json, verify;

    lumat_sampling sampling;
    Texts defines;
    Position eye;
    double fov;
    lumat_size size, camera, projector;
    bool swap;

    const char *method, *rig, *rig_command, *keep_photos, *photos, *order;
    double noise, black_level, clip, threshold, camera_fov, projector_fov;
    uint32_t bits;

    const char *pattern, *env, *weights, *stage, *map;
    uint32_t lights;
    double rotate;
    bool background;

    double exposure;
    bool half, covered;
    const char *diff;
} Arguments;
