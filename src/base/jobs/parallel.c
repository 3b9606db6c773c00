#include "base/jobs/parallel.h"

#include "base/limits.h"
#include "base/os/threads.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>

uint32_t thread_count(const Context *ctx) {
    const uint32_t threads = ctx->threads ? ctx->threads : (uint32_t)omp_get_max_threads();
    return threads < MAX_THREADS ? threads : MAX_THREADS;
}

static const double POLLING_SECONDS = 0.05;

typedef struct Loop {
    atomic_size_t next;
    atomic_bool stopping, late;
    size_t unfinished; /* The first step that was given up. */
    bool has_failure;
    double next_poll;   /* Only the calling thread uses it. */
    Semaphore finished; /* Each other thread posts once. */
} Loop;

bool keep_going(Context *ctx) {
    Loop *loop = ctx->loop;
    if (!loop)
        return true;
    if (loop->stopping)
        return fail(ctx, LUMAT_ERROR_CANCELLED, "cancelled");
    if (!ctx->on_progress || seconds_now() < loop->next_poll)
        return true;
    loop->next_poll = seconds_now() + POLLING_SECONDS;
    return report_progress(ctx, ctx->task, ctx->done);
}

/* A step's own failure outranks a cancel, which would pass for a clean stop. */
static void stop_loop(Context *ctx, const Context *own, size_t unfinished) {
    Loop *loop = own->loop;
    loop->stopping = true;
#pragma omp critical
    {
        loop->unfinished = unfinished < loop->unfinished ? unfinished : loop->unfinished;
        if (!loop->has_failure || ctx->status == LUMAT_ERROR_CANCELLED)
            record_failure(ctx, own->status, "%s", own->message);
        loop->has_failure = true;
    }
}

/* The calling thread has no more steps, but only it can hear of a cancel. */
static void watch_others(Context *ctx, Context *own, int others) {
    while (others > 0) {
        if (semaphore_wait(&own->loop->finished, POLLING_SECONDS))
            others--;
        else if (!keep_going(own))
            stop_loop(ctx, own, SIZE_MAX);
    }
}

bool parallel_until(Context *ctx, Progress progress, size_t count, Step step, void *job,
                    double deadline, size_t *done) {
    const size_t first = *done;
    Loop loop = {first, .unfinished = count, .next_poll = seconds_now() + POLLING_SECONDS};
    semaphore_start(&loop.finished);
    const bool is_watched = progress.task && ctx->on_progress;
    const Context settings = {
        .threads = 1,
        .on_progress = ctx->on_progress,
        .progress_user = ctx->progress_user,
        .files = ctx->files,
        .loop = &loop,
        .task = progress.task ? progress.task : ctx->task,
        .done = progress.task
                    ? progress_part(progress, (double)first / fmax((double)count, 1), 1).from
                    : ctx->done};

#pragma omp parallel num_threads(thread_count(ctx)) if (count - first > 1)
    {
        Context own = settings;
        const bool is_caller = omp_get_thread_num() == 0;
        if (!is_caller) /* Callbacks stay on the calling thread. */
            own.on_progress = NULL;

        for (size_t index; !loop.stopping && !loop.late && (index = loop.next++) < count;) {
            const double share = progress_part(progress, (double)index / (double)count, 1).from;
            if (!step(&own, job, index))
                stop_loop(ctx, &own, index);
            else if (!report_progress(&own, progress.task, share))
                stop_loop(ctx, &own, SIZE_MAX);
            else if (deadline < INFINITY && seconds_now() > deadline)
                loop.late = true;
        }
        if (is_watched && is_caller)
            watch_others(ctx, &own, omp_get_num_threads() - 1);
        else if (is_watched)
            semaphore_post(&loop.finished);
    }
    *done = loop.next < loop.unfinished ? loop.next : loop.unfinished;
    return !loop.stopping && (*done < count || report_progress(ctx, progress.task, progress.to));
}

bool parallel_for(Context *ctx, Progress progress, size_t count, Step step, void *job) {
    return parallel_until(ctx, progress, count, step, job, INFINITY, &(size_t){0});
}
