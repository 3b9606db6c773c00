#include "base/parallel.h"

#include "base/limits.h"
#include "base/pace.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>

uint32_t thread_count(const Context *ctx) {
    const uint32_t threads = ctx->threads ? ctx->threads : (uint32_t)omp_get_max_threads();
    return threads < MAX_THREADS ? threads : MAX_THREADS;
}

/* A step that has been handed out is always run, so those that are done have no gaps. */
bool parallel_until(Context *ctx, Progress progress, size_t count, Step step, void *job,
                    double deadline, size_t *done) {
    const size_t first = *done;
    atomic_size_t next = first;
    atomic_bool failed = false, late = false;
    bool recorded = false;
    const Context settings = {
        .threads = 1, .on_progress = ctx->on_progress, .progress_user = ctx->progress_user};

#pragma omp parallel num_threads(thread_count(ctx)) if (count - first > 1)
    {
        Context own = settings;
        if (omp_get_thread_num() != 0) /* Callbacks stay on the calling thread. */
            own.on_progress = NULL;

        for (size_t index; !failed && !late && (index = next++) < count;) {
            const double share = progress_part(progress, (double)index / (double)count, 1).from;
            const bool ok = step(&own, job, index);
            if (ok && report_progress(&own, progress.task, share)) {
                if (deadline < INFINITY && seconds_now() > deadline)
                    late = true;
                continue;
            }
            failed = true;
            /* A step's own failure outranks a cancel, which would pass for a clean stop. */
#pragma omp critical
            if (!recorded || ctx->status == LUMAT_ERROR_CANCELLED) {
                record_failure(ctx, own.status, "%s", own.message);
                recorded = true;
            }
        }
    }
    *done = next < count ? next : count;
    return !failed && (*done < count || report_progress(ctx, progress.task, progress.to));
}

bool parallel_for(Context *ctx, Progress progress, size_t count, Step step, void *job) {
    return parallel_until(ctx, progress, count, step, job, INFINITY, &(size_t){0});
}
