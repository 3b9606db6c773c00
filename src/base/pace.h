/* When a long job saves its work. A quick one never does, and so leaves nothing behind. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <time.h>

enum { FIRST_SAVE_SECONDS = 2, MOST_SECONDS_UNSAVED = 300 };

typedef struct {
    double started, due;
} Pace;

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline Pace pace_start(void) {
    const double now = seconds_now();
    return (Pace){now, now + FIRST_SAVE_SECONDS};
}

/* At its time, or on stopping a job that has run long enough to be worth resuming. */
static inline bool pace_is_due(const Pace *pace, bool stopping) {
    return seconds_now() > (stopping ? pace->started + FIRST_SAVE_SECONDS : pace->due);
}

/* Saves grow rarer, so that they cost a small part of the whole. */
static inline void pace_saved(Pace *pace) {
    const double now = seconds_now();
    pace->due = now + fmin(2 * (now - pace->started), MOST_SECONDS_UNSAVED);
}
