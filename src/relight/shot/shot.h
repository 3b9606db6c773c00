/* From a frame's number to its stage, its lighting and its picture. */
#pragma once

#include "base/text/table.h"
#include "relight/passes.h"
#include "relight/shot/open_file.h"

#include <lumat/shot.h>

/* Plain products read T once for as many frames as fit in this many bytes of pictures. */
enum { BATCH_BYTES = 1 << 30, MOST_IN_BATCH = 256 };

/* Declare it SCOPED(shot_free). */
typedef struct lumat_shot {
    Recipe *recipe;
    lumat_shot_info info;
    uint32_t skipped; /* Steps of the path or turntable before frame 0. */
    uint32_t turntable;
    Table path;
    lumat_animate_fn animate; /* It may be NULL. */
    void *user;

    char *stages;                   /* NULL unless each frame has its own. */
    lumat_transport *first, *later; /* Those that it has opened itself. */
    uint32_t later_frame;

    /* The frame that it is at. */
    const lumat_transport *stage;
    Lighting lighting;
    Relighter relighter;
    Layers layers;

    bool is_checked;
    float *weights; /* [frame][light][channel], if every frame is a plain product with one T. */
    bool has_background;
    Image *batch[MOST_IN_BATCH];
    uint32_t batch_first, batch_count;
} Shot;

bool shot_open(Context *ctx, Recipe *recipe, const lumat_shot_opts *opts, Shot *shot);
void shot_free(Shot *shot);

/* Frames count from 0. A failure names the frame, if it has a number. */
bool shot_go_to(Context *ctx, Shot *shot, uint32_t frame);
bool shot_check(Context *ctx, Shot *shot);

/* For the frame that it is at: r, g, b for each of its stage's lights. It notes what they miss. */
bool shot_weights(Context *ctx, Shot *shot, uint32_t frame, float *weights);

/* The shot owns the result. */
const Layers *shot_relight(Context *ctx, Shot *shot, uint32_t frame, const lumat_layers_opts *opts);

/* After a callback has returned false. If a call that it made has failed, that error stands. */
bool shot_stopped(Context *ctx, uint32_t frame);
