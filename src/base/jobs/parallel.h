/* A loop over all cores, with progress and cancelling. */
#pragma once

#include "base/context.h"

/* One step of a loop. `ctx` belongs to the thread, and takes the step's failure. */
typedef bool (*Step)(Context *ctx, void *job, size_t index);

/* The part of a task's progress bar that one loop fills. A zeroed one reports nothing. */
typedef struct {
    const char *task;
    double from, to;
} Progress;

#define NO_PROGRESS ((Progress){0})

static inline Progress progress_part(Progress whole, double from, double to) {
    const double span = whole.to - whole.from;
    return (Progress){whole.task, whole.from + from * span, whole.from + to * span};
}

uint32_t thread_count(const Context *ctx);

/* Runs step(job, 0) to step(job, count - 1) in any order, and stops at the first failure. */
bool parallel_for(Context *ctx, Progress progress, size_t count, Step step, void *job);

/* A step that may take long calls this often. If it fails, the step must return false at once, and
 * be fit to run again from its start. */
bool keep_going(Context *ctx);

/* As parallel_for() from step `*done` on, starting none after the deadline. Unless a step has
 * failed, `*done` is then the first step that has not finished, even if the user has cancelled. */
bool parallel_until(Context *ctx, Progress progress, size_t count, Step step, void *job,
                    double deadline, size_t *done);

static inline size_t divide_up(size_t count, size_t group) { return (count + group - 1) / group; }
