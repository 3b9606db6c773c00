/* Everything that a command line can say. What it does not say is zero. */
#pragma once

#include <lumat/lumat.h>

enum { MOST_TEXTS = 256, MOST_FRAMES = 1000000 };

typedef struct {
    bool given;
    double at[3];
} Position;

typedef struct {
    const char *items[MOST_TEXTS];
    size_t count;
} Texts;

typedef struct {
    lumat_position items[MOST_TEXTS];
    double turns[MOST_TEXTS]; /* In degrees. */
    size_t count;
} Positions;

typedef struct {
    double direction[3];
    float irradiance[3];
    double degrees;
} Lamp;

typedef struct {
    Lamp items[MOST_TEXTS];
    size_t count;
} Lamps;

typedef struct {
    bool given;
    uint32_t first, last;
    uint32_t digits; /* That the first was written with. */
} Range;

typedef struct {
    bool given;
    lumat_ground ground;
} Ground;

typedef struct {
    char **operands;
    const char *output;
    uint32_t threads;
    bool quiet, json, verify;
    Texts repeated; /* The options that were given a value twice, and keep only one. */

    const char *colour_space, *untagged, *layer, *view;
    bool ignore_exif;

    lumat_sampling sampling;
    Texts defines;
    Position eye;
    double fov;
    lumat_size size, camera, projector;
    bool swap, latlong, denoise, no_denoise;
    const char *shard;

    const char *method, *rig, *rig_command, *keep_photos, *photos, *order;
    double noise, black_level, clip, threshold, camera_fov, projector_fov;
    double defocus, blur, flicker, room_light, ghost;
    uint32_t bits, photographs, bin, brackets;
    lumat_rect window, crop;
    bool tone, strict, no_strict, as_projected;
    const char *target;

    Texts env;
    const char *pattern, *weights, *stage, *map, *light_shape, *names, *mapping;
    const char *sphere;
    Position circle;
    Lamps lamps;
    uint32_t lights;
    double rotate;
    bool background, linear, dome_only;

    Texts sets;
    const char *path;
    Positions from;
    Position at;
    double scale, heading;
    uint32_t turntable;
    Range frames;
    Ground ground;
    const char *plate;
    bool passes;

    double exposure, psnr;
    bool half, covered;
    const char *diff, *to, *title, *credit;

    uint32_t port;
    bool no_open;
} Arguments;
