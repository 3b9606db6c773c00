/* What a capture is to do, and the slides that follow from that. */
#pragma once

#include "acquire/method.h"

#include <lumat/acquire.h>

/* Every capture opens with a black and a white frame. A checked method closes with two white frames
 * and three black ones, and then with random squares of three sizes, for T to predict. */
enum {
    OPENING_FRAMES = 2,
    CLOSING_WHITES = 2,
    CLOSING_BLACKS = 3,
    CHECK_FRAMES = 3,
    CLOSING_FRAMES = CLOSING_WHITES + CLOSING_BLACKS + CHECK_FRAMES,
    MOST_BRACKETS = 9
};

struct Plan {
    const Method *method;
    Size projector;
    lumat_acquire_opts opts; /* Checked. The window, bin and brackets are filled in. */
    const char *path;        /* Of the output. */
};

/* It fails if the method is NULL. */
bool make_plan(Context *ctx, const Method *method, const lumat_acquire_opts *opts, Size projector,
               Plan *plan);

/* A method sees only the window, as if it were the whole projector. */
static inline Size window_size(const Plan *plan) {
    return (Size){plan->opts.window.width, plan->opts.window.height};
}

/* The method must have slides. The first count is of its own, and the second of all. */
size_t plan_own_slides(const Plan *plan);
size_t plan_slides(const Plan *plan);

/* Draws one of all the slides, at the window's size. */
void plan_draw(const Plan *plan, size_t index, uint8_t *slide);

/* Copies such a slide into the window of one at the projector's size. */
void plan_paste(const Plan *plan, const uint8_t *slide, uint8_t *whole);

/* Refuses a dense T of this many entries if memory cannot hold it. */
bool check_dense(Context *ctx, const Plan *plan, double entries);
