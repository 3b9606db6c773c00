#include "relight/picture.h"

#include "image/backdrop.h"

/* A sequence reads T once for as many frames as fit in this many bytes of pictures. */
enum { BATCH_BYTES = 1 << 30, MOST_IN_BATCH = 256 };

static bool find_weights(Context *ctx, LightStage stage, const Lighting *lighting, float *weights,
                         Coverage *coverage) {
    return lighting_weights(ctx, lighting, stage.dome, weights, coverage) &&
           check_finite_weights(ctx, weights, stage.dome->lights);
}

/* A new RGB image of the picture over the lighting's environment. */
static Image *over_background(Context *ctx, LightStage stage, Lighting *lighting,
                              const Image *picture) {
    const Image *panorama = environment_panorama(ctx, &lighting->environment, (Size){0, 0}, false);
    return panorama
               ? panorama_behind(ctx, picture, &stage.T->setup.camera, panorama, lighting->rotate)
               : NULL;
}

Image *relight_picture(Context *ctx, LightStage stage, Lighting *lighting) {
    SCOPED_MEMORY float *weights = allocate(ctx, stage.dome->lights, sizeof(float[3]));
    SCOPED_IMAGE Image *picture = image_new(ctx, stage.T->setup.camera.size, 4);
    if (!weights || !picture || !find_weights(ctx, stage, lighting, weights, NULL) ||
        !stage_relight(ctx, stage.T, weights, &picture, 1, EMPTY_TILES_KEPT))
        return NULL;
    return lighting->background ? over_background(ctx, stage, lighting, picture) : TAKE(picture);
}

/* Makes `*image` RGBA of this size, unless it is already. */
static bool reuse_image(Context *ctx, Size size, Image **image) {
    if (!*image || !same_size((*image)->size, size)) {
        image_free(*image);
        *image = image_new(ctx, size, 4);
    }
    return *image != NULL;
}

/* Each pixel of `thinned` takes the nearest of `full`. */
static void thin_out(const Image *full, Image *thinned) {
    const Size from = full->size, to = thinned->size;
    for (size_t y = 0; y < to.height; y++) {
        const size_t row = (2 * y + 1) * from.height / (2 * (size_t)to.height);
        for (size_t x = 0; x < to.width; x++) {
            const size_t column = (2 * x + 1) * from.width / (2 * (size_t)to.width);
            memcpy(image_pixel(thinned, y * to.width + x),
                   image_pixel(full, row * from.width + column), sizeof(float[4]));
        }
    }
}

const Image *relight_preview(Context *ctx, LightStage stage, Lighting *lighting,
                             const lumat_preview_opts *opts) {
    const Pinhole *camera = &stage.T->setup.camera;
    SCOPED_MEMORY float *weights = allocate(ctx, stage.dome->lights, sizeof(float[3]));
    if (!weights || !find_weights(ctx, stage, lighting, weights, NULL) ||
        !reuse_image(ctx, camera->size, &lighting->preview) ||
        !stage_relight(ctx, stage.T, weights, &lighting->preview, 1, EMPTY_TILES_CLEARED))
        return NULL;

    Image *picture = lighting->preview;
    if (opts->step > 1) {
        const Size size = {(uint32_t)divide_up(camera->size.width, opts->step),
                           (uint32_t)divide_up(camera->size.height, opts->step)};
        if (!reuse_image(ctx, size, &lighting->thinned_preview))
            return NULL;
        picture = lighting->thinned_preview;
        thin_out(lighting->preview, picture);
    }
    if (lighting->background) {
        const Image *panorama = environment_panorama(ctx, &lighting->environment, opts->background,
                                                     opts->background.width > 0);
        if (!panorama || !backdrop_fill(ctx, picture, camera, panorama, lighting->rotate, picture))
            return NULL;
    }
    if (opts->weights)
        memcpy(opts->weights, weights, stage.dome->lights * sizeof(float[3]));
    return picture;
}

typedef struct {
    LightStage stage;
    Lighting *lighting;
    const Sequence *sequence;
    Coverage *worst;

    float *weights; /* [frame][light][channel] */
    bool has_background;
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
    const size_t fitting = BATCH_BYTES / (sizeof(float[4]) * pixel_count(size));
    const size_t wanted = min_size(min_size(fitting, MOST_IN_BATCH), job->sequence->frames);
    do {
        if (!(job->pictures[job->batch++] = image_new(ctx, size, 4)))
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
        job->has_background |= job->lighting->background;
    }
    return job->weights != NULL;
}

/* Only a background needs the frame's lighting again, which may cost reading a panorama. */
static bool deliver(Context *ctx, const SequenceJob *job, uint32_t frame) {
    const Image *picture = job->pictures[frame % job->batch];
    SCOPED_IMAGE Image *composite = NULL;
    if (!report_progress(ctx, "Writing frames", (double)frame / job->sequence->frames) ||
        (job->has_background && !animate(ctx, job, frame)))
        return false;
    if (job->lighting->background) {
        picture = composite = over_background(ctx, job->stage, job->lighting, picture);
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
    if (!allocate_batch(ctx, &job) || !find_all_weights(ctx, &job))
        return false;
    for (uint32_t frame = 0; frame < sequence->frames; frame++) {
        if (frame % job.batch == 0 &&
            !stage_relight(ctx, stage.T, frame_weights(&job, frame), job.pictures,
                           min_size(sequence->frames - frame, job.batch), EMPTY_TILES_KEPT))
            return false;
        if (!deliver(ctx, &job, frame))
            return false;
    }
    return true;
}
