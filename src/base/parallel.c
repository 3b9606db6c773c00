#include "base/parallel.h"

#include "base/limits.h"

#include <omp.h>
#include <stdatomic.h>

uint32_t thread_count(const Context *ctx) {
    const uint32_t threads = ctx->threads ? ctx->threads : (uint32_t)omp_get_max_threads();
    return threads < MAX_THREADS ? threads : MAX_THREADS;
}

bool parallel_for(Context *ctx, Progress progress, size_t count, Step step, void *job) {
    atomic_size_t next = 0;
    atomic_bool failed = false;
    const Context settings = {
        .threads = 1, .on_progress = ctx->on_progress, .progress_user = ctx->progress_user};

#pragma omp parallel num_threads(thread_count(ctx)) if (count > 1)
    {
        Context own = settings;
        if (omp_get_thread_num() != 0) /* Callbacks stay on the calling thread. */
            own.on_progress = NULL;

        for (size_t index = next++; index < count && !failed; index = next++) {
            const double done = progress_part(progress, (double)index / (double)count, 1).from;
            const bool ok = report_progress(&own, progress.task, done) && step(&own, job, index);
            if (!ok && !atomic_exchange(&failed, true))
                record_failure(ctx, own.status, "%s", own.message);
        }
    }
    return !failed && report_progress(ctx, progress.task, progress.to);
}
