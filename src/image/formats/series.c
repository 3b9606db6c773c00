#include "image/formats/series.h"

#include "base/os/resources.h"

/* The photographs that are being decoded take at most this, or a quarter of the memory. */
static const double MOST_BYTES = 2e9;

typedef struct {
    const Series *series;
    Size size;
    Names *warnings; /* For each photograph. */
} SeriesJob;

static void keep_warning(void *warnings, const char *text) {
    Context quiet = {0};
    char *copy = copy_text(&quiet, text);
    if (copy && !LIST_PUSH(&quiet, (Names *)warnings, copy))
        free(copy);
}

static bool read_one(Context *ctx, SeriesJob *job, size_t index) {
    const Series *series = job->series;
    Decoding decoding = series->decoding;
    decoding.may_stay_coded = true;
    SCOPED_IMAGE Image *photograph = image_read(ctx, series->paths[index], decoding);
    if (!photograph)
        return false;
    const Size size = photograph->size;
    if (index == 0)
        job->size = size;
    return (same_size(size, job->size) ||
            fail(ctx, LUMAT_ERROR_FORMAT, "%s: it is %ux%u, but %s is %ux%u", series->paths[index],
                 size.width, size.height, series->paths[0], job->size.width, job->size.height)) &&
           series->use(ctx, series->job, index, photograph);
}

static bool read_further(Context *ctx, void *own_job, size_t step) {
    SeriesJob *job = own_job;
    ctx->on_warning = keep_warning, ctx->warning_user = &job->warnings[step + 1];
    return read_one(ctx, job, step + 1);
}

bool read_series(Context *ctx, const Series *series, Progress progress) {
    SCOPED_MEMORY Names *warnings = allocate(ctx, series->count, sizeof(Names));
    SeriesJob job = {series, .warnings = warnings};
    if (!warnings || !report_progress(ctx, progress.task, progress.from) || !read_one(ctx, &job, 0))
        return false;
    const double room = fmin(MOST_BYTES, memory_limit() / 4),
                 each = 2.0 * sizeof(Rgb) * (double)pixel_count(job.size);
    const uint32_t threads = ctx->threads;
    ctx->threads = (uint32_t)fmax(fmin(thread_count(ctx), room / each), 1);
    const bool ok = parallel_for(ctx, progress, series->count - 1, read_further, &job);
    ctx->threads = threads;
    for (Names *own = warnings; own < warnings + series->count; own++) {
        for (size_t k = 0; k < own->count; k++)
            warn(ctx, "%s", own->items[k]);
        names_free(own);
    }
    return ok;
}
