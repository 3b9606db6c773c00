#include "base/jobs/resumable.h"

bool run_resumable(Context *ctx, Progress progress, size_t first, size_t end,
                   const ResumableLoop *loop) {
    while (first < end) {
        const size_t batch_end =
            loop->batch && loop->batch < end - first ? first + loop->batch : end;
        size_t done = first;
        const bool stopping = !parallel_until(
            ctx, progress_part(progress, 0, (double)batch_end / (double)end), batch_end, loop->step,
            loop->job, loop->save ? loop->pace->due : INFINITY, &done);
        if ((stopping && ctx->status != LUMAT_ERROR_CANCELLED) ||
            !loop->collect(ctx, loop->owner, done - first))
            return false;
        if (loop->save && pace_is_due(loop->pace, stopping)) {
            if (!loop->save(ctx, loop->owner))
                return false;
            pace_saved(loop->pace);
        }
        if (stopping)
            return false;
        first = done;
    }
    return true;
}
