/* The loop of a long job: run steps on all cores, save the work when that is due, and stop cleanly
 * when the user cancels. */
#pragma once

#include "base/pace.h"
#include "base/parallel.h"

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
