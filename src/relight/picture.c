#include "relight/picture.h"

#include "relight/background.h"
#include "relight/subject.h"

/* A sequence reads T once for as many frames as fit in this many bytes of pictures. */
enum { BATCH_BYTES = 1 << 30, MOST_IN_BATCH = 256 };

Image *relight_picture(Context *ctx, LightStage stage, Lighting *lighting, bool keep_hits) {
    const SharpOptions options = {.keep_hits = keep_hits, .progress = {"Relighting", 0, 1}};
    SCOPED_IMAGE Image *picture = stage_picture(ctx, stage, 4);
    SCOPED_IMAGE Image *shadow = NULL;
    if (!picture || !fill_subject(ctx, stage, lighting, options, picture, &shadow) ||
        !container_is_unchanged(ctx, stage.file))
        return NULL;
    return has_background(lighting) ? over_background(ctx, stage, lighting, picture, shadow)
                                    : TAKE(picture);
}

/* Makes `*image` RGBA of this size, unless it is already. */
static bool reuse_image(Context *ctx, Size size, Image **image) {
    if (!*image || !same_size((*image)->size, size)) {
        image_free(*image);
        *image = image_new(ctx, size, 4);
    }
    return *image != NULL;
}

static void thin_out(const Image *full, uint32_t step, Image *thinned) {
    const Size from = full->size, to = thinned->size;
    for (size_t y = 0; y < to.height; y++) {
        const size_t row = kept_pixel(y, from.height, step);
        for (size_t x = 0; x < to.width; x++) {
            const size_t column = kept_pixel(x, from.width, step);
            memcpy(image_pixel(thinned, y * to.width + x),
                   image_pixel(full, row * from.width + column), thinned->channels * sizeof(float));
        }
    }
}

/* As a stage with no tiles would. */
static bool clear_picture(Context *ctx, const StageTransport *T, Image *picture) {
    return stage_relight(ctx, &(StageTransport){T->setup}, NULL, &picture, 1, EMPTY_TILES_CLEARED);
}

const Image *relight_preview(Context *ctx, LightStage stage, Lighting *lighting,
                             const lumat_preview_opts *opts) {
    const Pinhole *camera = &stage.T->setup.camera;
    SCOPED_MEMORY float *weights = allocate(ctx, stage.dome->lights, sizeof(float[3]));
    if (!weights || !find_weights(ctx, stage, lighting, weights, NULL) ||
        !reuse_image(ctx, camera->size, &lighting->preview))
        return NULL;
    const SharpOptions options = {
        opts->draft, opts->step, true, {"Relighting", 0, 1}, .has_warned = true};
    SCOPED_IMAGE Image *shadow = NULL;
    warn_of_idle_scale(ctx, stage, lighting);
    if (!is_plain_product(stage, lighting)
            ? !(clear_picture(ctx, stage.T, lighting->preview) &&
                fill_subject(ctx, stage, lighting, options, lighting->preview, &shadow))
            : !stage_relight(ctx, stage.T, weights, &lighting->preview, 1, EMPTY_TILES_CLEARED))
        return NULL;

    Image *picture = lighting->preview;
    if (opts->step > 1) {
        const Size size = thinned_size(camera->size, opts->step);
        if (!reuse_image(ctx, size, &lighting->thinned_preview))
            return NULL;
        picture = lighting->thinned_preview;
        thin_out(lighting->preview, opts->step, picture);
        SCOPED_IMAGE Image *full = TAKE(shadow);
        if (full && !(shadow = image_new(ctx, size, 3)))
            return NULL;
        if (full)
            thin_out(full, opts->step, shadow);
    }
    if (has_background(lighting) &&
        !fill_background(ctx, stage, lighting, opts->background, picture, shadow, picture))
        return NULL;
    if (opts->weights)
        memcpy(opts->weights, weights, stage.dome->lights * sizeof(float[3]));
    return container_is_unchanged(ctx, stage.file) ? image_tagged(picture, stage_primaries(stage))
                                                   : NULL;
}

typedef struct {
    LightStage stage;
    Lighting *lighting;
    const Sequence *sequence;
    Coverage *worst;

    float *weights; /* [frame][light][channel] */
    bool has_background;
    bool one_by_one; /* Some frame is more than T w. */
    Image *pictures[MOST_IN_BATCH];
    size_t batch; /* How many pictures there are. */
} SequenceJob;

static void sequence_job_free(SequenceJob *job) {
    free(job->weights);
    for (size_t i = 0; i < job->batch; i++)
        image_free(job->pictures[i]);
}

static float *frame_weights(const SequenceJob *job, uint32_t frame) {
    return job->weights + 3 * (size_t)frame * job->stage.dome->lights;
}

static bool allocate_batch(Context *ctx, SequenceJob *job) {
    const Size size = job->stage.T->setup.camera.size;
    const size_t fitting =
        job->one_by_one ? 1 : BATCH_BYTES / (sizeof(float[4]) * pixel_count(size));
    const size_t wanted = min_size(min_size(fitting, MOST_IN_BATCH), job->sequence->frames);
    do {
        if (!(job->pictures[job->batch++] = stage_picture(ctx, job->stage, 4)))
            return false;
    } while (job->batch < wanted);
    return true;
}

/* After a callback has returned false. If a call that it made has failed, that error stands. */
static bool stopped(Context *ctx, uint32_t frame) {
    if (ctx->status == LUMAT_OK)
        record_failure(ctx, LUMAT_ERROR_CANCELLED, "the sequence was stopped at frame %u", frame);
    return false;
}

static bool animate(Context *ctx, const SequenceJob *job, uint32_t frame) {
    ctx->status = LUMAT_OK;
    return job->sequence->animate(job->sequence->user, frame, job->lighting) || stopped(ctx, frame);
}

static void note_coverage(const SequenceJob *job, Coverage coverage) {
    if (job->worst)
        *job->worst = (Coverage){fmax(job->worst->unseen, coverage.unseen),
                                 fmax(job->worst->outside, coverage.outside)};
}

static bool find_all_weights(Context *ctx, SequenceJob *job) {
    const uint32_t frames = job->sequence->frames;
    job->weights = allocate(ctx, (size_t)frames * job->stage.dome->lights, sizeof(float[3]));
    for (uint32_t frame = 0; job->weights && frame < frames; frame++) {
        Coverage coverage = {0};
        if (!report_progress(ctx, "Finding weights", (double)frame / frames) ||
            !animate(ctx, job, frame) ||
            !find_weights(ctx, job->stage, job->lighting, frame_weights(job, frame),
                          job->worst ? &coverage : NULL))
            return false;
        note_coverage(job, coverage);
        job->has_background |= has_background(job->lighting);
        job->one_by_one |= !is_plain_product(job->stage, job->lighting);
        warn_of_idle_scale(ctx, job->stage, job->lighting);
    }
    return job->weights != NULL;
}

/* Only tracing and a background need the frame's lighting again, which may cost reading a panorama.
 */
static bool deliver(Context *ctx, const SequenceJob *job, uint32_t frame) {
    Image *picture = job->pictures[frame % job->batch];
    SCOPED_IMAGE Image *composite = NULL;
    SCOPED_IMAGE Image *shadow = NULL;
    const double frames = job->sequence->frames;
    const SharpOptions options = {.keep_hits = frames > 1,
                                  .progress = {"Relighting", frame / frames, (frame + 1) / frames},
                                  .has_warned = true};
    if (!report_progress(ctx, job->one_by_one ? options.progress.task : "Writing frames",
                         frame / frames) ||
        ((job->has_background || job->one_by_one) && !animate(ctx, job, frame)) ||
        (job->one_by_one &&
         !fill_subject(ctx, job->stage, job->lighting, options, picture, &shadow)) ||
        !container_is_unchanged(ctx, job->stage.file))
        return false;
    if (has_background(job->lighting)) {
        picture = composite = over_background(ctx, job->stage, job->lighting, picture, shadow);
        if (!composite)
            return false;
        note_coverage(job, (Coverage){.unseen = job->lighting->environment.localized_unseen});
    }
    ctx->status = LUMAT_OK;
    return job->sequence->deliver(job->sequence->user, frame, picture) || stopped(ctx, frame);
}

bool relight_sequence(Context *ctx, LightStage stage, Lighting *lighting, const Sequence *sequence,
                      Coverage *worst) {
    SCOPED(sequence_job_free) SequenceJob job = {stage, lighting, sequence, worst};
    if (worst)
        *worst = (Coverage){0};
    if (!find_all_weights(ctx, &job) || !allocate_batch(ctx, &job))
        return false;
    for (uint32_t frame = 0; frame < sequence->frames; frame++) {
        if (!container_is_unchanged(ctx, stage.file))
            return false;
        if (!job.one_by_one && frame % job.batch == 0 &&
            !stage_relight(ctx, stage.T, frame_weights(&job, frame), job.pictures,
                           min_size(sequence->frames - frame, job.batch), EMPTY_TILES_KEPT))
            return false;
        if (!deliver(ctx, &job, frame))
            return false;
    }
    return true;
}
