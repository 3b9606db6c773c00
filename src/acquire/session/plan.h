/* What a capture is to do, and the slides that follow from that. */
#pragma once

#include "transport/projector/projector.h"

#include <lumat/acquire.h>

/* A way to find T from photographs. Each has a file, and a row in the table in acquire.c. */

typedef struct Plan Plan;
typedef struct Session Session;

typedef struct {
    size_t first, count;
} Frames;

typedef struct {
    const char *name;
    bool is_default;
    bool has_threshold; /* It reads the plan's threshold. */
    bool is_checked;    /* Its slides end with the closing frames. */
    bool judges_dual;   /* Its check predicts the quality of a dual. */
    bool is_quick;      /* Where it fails its check, the default method may do better. */

    /* How many it can be given as a budget. Both are 0 if it takes none. */
    uint64_t fewest_photographs, most_photographs;

    bool reads_bands; /* It uses session_read(). */

    /* The flicker that spoils it, or 0 if none does: the projector's as a fraction of its own
     * light, and the room's as a fraction of white. */
    float most_flicker, most_ambient_flicker;

    /* Refuses a plan that is past its limits, first with a camera of no pixels. It may be NULL. */
    bool (*accepts)(Context *ctx, const Plan *plan, Size camera);

    /* Frames whose brightness T is not fitted to, if they are not the last three closing ones. */
    Frames (*spare_frames)(const Plan *plan);

    /* Its own slides. Both are NULL if it chooses them as it goes. */
    size_t (*slide_count)(const Plan *plan);
    void (*draw)(const Plan *plan, size_t index, uint8_t *slide);

    /* Fills T's terms. If it has slides, all have been photographed and calibrated. */
    bool (*measure)(Context *ctx, Session *session, ProjectorTransport *T);
} Method;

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

/* Slides that came with the photographs. */
typedef struct {
    uint8_t *slides; /* One after another, without the black one and the white one. */
    size_t count;
    bool lacks_flats; /* The darkest and the brightest of each pixel stand in for those two. */
} GivenSlides;

struct Plan {
    const Method *method;
    Size projector;
    lumat_acquire_opts opts; /* Checked. The window, bin and brackets are filled in. */
    const char *path;        /* Of the output. */
    const char *name;        /* Of the method that was chosen. A simpler one may stand in for it. */

    GivenSlides given;
    uint64_t photographs_before; /* Of another method, which has failed on this rig. */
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

static inline size_t photographs_of(const Plan *plan) {
    return plan_slides(plan) * plan->opts.brackets;
}

/* Draws one of all the slides, at the window's size. */
void plan_draw(const Plan *plan, size_t index, uint8_t *slide);

/* One of the CHECK_FRAMES. The last has the largest squares. */
void draw_random_squares(Size size, size_t which, uint8_t *slide);

/* Copies a slide of the window's size into the window of one at the projector's size. */
void plan_paste(const Plan *plan, const uint8_t *slide, uint8_t *whole);

/* Refuses a dense T of this many entries if memory cannot hold it. */
bool check_dense(Context *ctx, const Plan *plan, double entries);
