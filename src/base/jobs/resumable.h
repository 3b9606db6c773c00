/* The loop of a long job: run steps on all cores, save the work when that is due, and stop cleanly
 * when the user cancels. */
#pragma once

#include "base/jobs/parallel.h"
#include "base/os/threads.h"

#include <math.h>
#include <stdbool.h>

/* When a long job saves its work. A quick one never does, and so leaves nothing behind. */

enum { FIRST_SAVE_SECONDS = 2, MOST_SECONDS_UNSAVED = 300 };

typedef struct {
    double started, due;
} Pace;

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

typedef struct {
    Step step;
    void *job;    /* Goes to `step`. */
    size_t batch; /* The most steps that run before `collect` is called. 0 means no limit. */

    /* These run on the calling thread, while no step does. */
    bool (*collect)(Context *ctx, void *owner, size_t count); /* `count` more steps are done. */
    bool (*save)(Context *ctx, void *owner);                  /* NULL if it cannot be resumed. */
    void *owner;
    Pace *pace; /* When to save. */
} ResumableLoop;

/* Runs the steps from `first` to just before `end`. `progress` spans all from step 0. If the user
 * cancels, the steps that have run are collected and saved before this fails. */
bool run_resumable(Context *ctx, Progress progress, size_t first, size_t end,
                   const ResumableLoop *loop);
