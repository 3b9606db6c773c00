/* A capture is a list of steps: each patch of the camera, each patch of the projector, and each row
 * of the ambient picture. A checkpoint holds the sums of the steps so far. */
#include "trace/projector/capture.h"

#include "base/jobs/journal.h"
#include "base/jobs/resumable.h"
#include "base/os/folder.h"
#include "base/os/resources.h"
#include "trace/projector/patch_trace.h"
#include "trace/render/camera_paths.h"

enum { DEFAULT_SPP = 256 };

/* For each pixel of both devices, at the least. */
enum { MEMORY_BYTES = 250, SHARP_FILE_BYTES = 12, BOUNCED_FILE_BYTES = 52 };

typedef struct {
    Capture capture;
    RenderJob ambient;
    Film film;
    ProjectorTransport *T;
    const char *checkpoint; /* NULL for none. */
    Bookmark mark;
    Pace pace;
} CaptureJob;

static void job_free(CaptureJob *job) {
    accumulator_free(&job->capture.accumulator);
    mirror_map_free(&job->capture.mirrors);
    render_job_free(&job->ambient);
    film_free(&job->film);
}

static double pixels_of(const CaptureJob *job, int end) {
    return (double)pixel_count(job->capture.accumulator.ends[end].device.size);
}

/* Fills all of T but its terms and ambient light. */
static bool plan(Context *ctx, const lumat_capture_opts *opts, CaptureJob *job) {
    Capture *capture = &job->capture;
    const World *world = capture->world;
    const Projector *projector = scene_only_projector(ctx, world->scene);
    const Sampling *sampling = &capture->sampling;
    Pinhole *camera = &capture->accumulator.ends[CAMERA].device,
            *beam = &capture->accumulator.ends[PROJECTOR].device;
    /* Only a shard or a checkpoint needs the scene's fingerprint, which takes a while. */
    const bool marked = job->checkpoint || opts->shard.count > 0 || opts->shard.index > 0;
    if (!projector || (marked && !world_shard(ctx, world, opts->shard, &capture->shard)) ||
        !world_sampling(ctx, world, opts->sampling, DEFAULT_SPP, &capture->sampling) ||
        !lens_for_dual(ctx, &world->scene->camera, opts->camera, camera) ||
        !lens_pinhole(ctx, &projector->lens, opts->projector, beam))
        return false;
    job->T->camera = device_as_filed(world, *camera);
    job->T->projector = device_as_filed(world, *beam);
    job->T->provenance = (Provenance){.method = "trace",
                                      .spp = sampling->spp,
                                      .seed = sampling->seed,
                                      .max_depth = depth_as_filed(sampling),
                                      .primaries = world->scene->primaries};
    for (End *end = capture->accumulator.ends; end < capture->accumulator.ends + 2; end++)
        end->lone_pixels = lone_pixels_for(end->device.size, sampling->spp);
    job->mark.job =
        JOB_KEY(world_job(&capture->shard, sampling), camera->size.width, camera->size.height,
                beam->size.width, beam->size.height, capture->accumulator.ends[CAMERA].lone_pixels,
                capture->accumulator.ends[PROJECTOR].lone_pixels);
    return check_memory(ctx, world->scene->name,
                        MEMORY_BYTES * (pixels_of(job, CAMERA) + pixels_of(job, PROJECTOR)));
}

static bool prepare(Context *ctx, Capture *capture, Rgb scale, Progress progress) {
    End *ends = capture->accumulator.ends;
    const Pinhole *camera = &ends[CAMERA].device, *projector = &ends[PROJECTOR].device;
    capture->gains[CAMERA] = PI * scale / (float)capture->sampling.spp;
    capture->gains[PROJECTOR] = capture->gains[CAMERA] * square(projector->pitch / camera->pitch);
    const double flux =
        (double)PI * sum3(scale) * pixel_area(projector) * (double)pixel_count(projector->size);
    double radiance = 0;
    if (!typical_radiance(ctx, capture->world, camera, flux, &radiance))
        return false;
    const double typical_total = radiance * (double)pixel_count(camera->size);

    for (int e = CAMERA; e <= PROJECTOR; e++) {
        const size_t pixels = pixel_count(ends[e].device.size);
        ends[e].gbuffer = gbuffer_trace(ctx, capture->world, &ends[e].device,
                                        progress_part(progress, e / 2.0, (e + 1) / 2.0));
        if (!ends[e].gbuffer ||
            !splat_buffer_new(ctx, 2 * pixels, typical_total / (double)pixels, &ends[e].halves))
            return false;
    }
    return accumulator_open(ctx, &capture->accumulator);
}

/* Only the last shard has it. */
static bool prepare_ambient(Context *ctx, CaptureJob *job) {
    const Capture *capture = &job->capture;
    const Pinhole *camera = &capture->accumulator.ends[CAMERA].device;
    if (capture->world->scene->emitters.count == 0 || capture->shard.index != capture->shard.count)
        return true;
    job->ambient = (RenderJob){.world = capture->world,
                               .sampling = capture->sampling,
                               .camera = *camera,
                               .filter = BOX_FILTER};
    if (!job->T->ambient)
        job->T->ambient = image_new(ctx, camera->size, 3);
    return job->T->ambient && lights_of_scene(ctx, capture->world, &job->ambient.lights) &&
           film_new(ctx, camera->size, BOX_FILTER, &job->film);
}

static bool trace_ambient_row(Context *ctx, void *job, size_t y) {
    CaptureJob *own = job;
    const size_t width = own->film.size.width;
    if (!trace_camera_paths(ctx, &own->ambient, &own->film,
                            (Window){0, (uint32_t)y, (uint32_t)width, 1}))
        return false;
    for (size_t i = y * width; i < (y + 1) * width; i++)
        film_mean(&own->film, i, own->T->ambient);
    return true;
}

static bool load_checkpoint(Context *ctx, CaptureJob *job) {
    if (!job->checkpoint || !file_exists(job->checkpoint))
        return true;
    Context quiet = {0};
    SCOPED(container_close) Container file = {0};
    Bookmark mark;
    if (!container_open(&quiet, job->checkpoint, &file) || !container_verify(&quiet, &file) ||
        !bookmark_read(&quiet, &file, &mark) || mark.job != job->mark.job) {
        warn_of_other_job(ctx, job->checkpoint);
        file_remove(job->checkpoint);
        return true;
    }
    job->mark = mark;
    return accumulator_add(ctx, &file, &job->capture.accumulator, job->T);
}

static bool count_steps(Context *ctx, void *job, size_t count) {
    (void)ctx;
    ((CaptureJob *)job)->mark.steps += count;
    return true;
}

static bool save_checkpoint(Context *ctx, void *job) {
    const CaptureJob *own = job;
    return accumulator_save(ctx, own->checkpoint, &own->capture.accumulator, own->T, own->mark);
}

/* Runs those of the steps from `first` on that are not done. */
static bool run_steps(Context *ctx, CaptureJob *job, size_t first, size_t count, Step step,
                      void *data, Progress progress) {
    const ResumableLoop loop = {step,
                                data,
                                .collect = count_steps,
                                .save = job->checkpoint ? save_checkpoint : NULL,
                                .owner = job,
                                .pace = &job->pace};
    return job->mark.steps >= first + count ||
           run_resumable(ctx, progress, job->mark.steps - first, count, &loop);
}

static bool trace_from(Context *ctx, CaptureJob *job, int end, size_t first, Progress progress) {
    Capture *capture = &job->capture;
    const End *ends = capture->accumulator.ends;
    capture->from = end;
    mirror_map_free(&capture->mirrors);
    return mirror_map_new(ctx, capture->world, &ends[!end].device,
                          end == CAMERA ? IMPORTANCE : RADIANCE, &capture->sampling,
                          pixels_of(job, end) * capture->sampling.spp, &capture->mirrors) &&
           run_steps(ctx, job, first, ends[end].patches.count,
                     FOR_ISA(capture->world->isa, trace_patch), capture, progress);
}

static bool accumulate(Context *ctx, CaptureJob *job, Progress progress) {
    Capture *capture = &job->capture;
    const End *ends = capture->accumulator.ends;
    const double prepared = 4.0 / (capture->sampling.spp + 8);
    if (!prepare(ctx, capture, capture->world->scene->projectors.items[0].scale,
                 progress_part(progress, 0, prepared)) ||
        !load_checkpoint(ctx, job) || !prepare_ambient(ctx, job))
        return false;

    const size_t counts[] = {ends[CAMERA].patches.count, ends[PROJECTOR].patches.count,
                             job->film.size.height};
    const double costs[] = {pixels_of(job, CAMERA), pixels_of(job, PROJECTOR),
                            (double)pixel_count(job->film.size)};
    const double share = (1 - prepared) / (costs[0] + costs[1] + costs[2]);
    if (job->mark.steps > 0)
        tell_of_resuming(ctx, job->checkpoint,
                         (double)job->mark.steps / (double)(counts[0] + counts[1] + counts[2]));
    job->pace = pace_start();
    double from = prepared;
    for (size_t phase = 0, first = 0; phase < COUNT_OF(counts); first += counts[phase++]) {
        const Progress part = progress_part(progress, from, from + share * costs[phase]);
        from += share * costs[phase];
        if (!(phase <= PROJECTOR
                  ? trace_from(ctx, job, (int)phase, first, part)
                  : run_steps(ctx, job, first, counts[phase], trace_ambient_row, job, part)))
            return false;
    }
    return true;
}

bool trace_transport(Context *ctx, const World *world, const lumat_capture_opts *opts,
                     Progress progress, ProjectorTransport *T) {
    SCOPED(job_free) CaptureJob job = {.capture.world = world, .T = T, .checkpoint = opts->resume};
    lumat_capture_opts whole = *opts;
    whole.shard = (lumat_shard){0};
    return plan(ctx, &whole, &job) && accumulate(ctx, &job, progress) &&
           accumulator_assemble(ctx, &job.capture.accumulator, T);
}

bool trace_to_file(Context *ctx, const World *world, const lumat_capture_opts *opts,
                   const char *path) {
    SCOPED(writer_discard) Writer writer = {0};
    SCOPED(projector_transport_free) ProjectorTransport T = {0};
    SCOPED_MEMORY char *beside = format_text(ctx, RESUME_PATH, path);
    SCOPED(job_free)
    CaptureJob job = {
        .capture.world = world, .T = &T, .checkpoint = opts->resume ? opts->resume : beside};
    if (!beside || !plan(ctx, opts, &job) || !writer_open(ctx, path, &writer))
        return false;
    const double pixel_bytes =
        SHARP_FILE_BYTES + (job.capture.sampling.max_depth > 2 ? BOUNCED_FILE_BYTES : 0);
    Accumulator *accumulator = &job.capture.accumulator;
    if (!check_disk(ctx, path,
                    pixel_bytes * (pixels_of(&job, CAMERA) + pixels_of(&job, PROJECTOR))) ||
        !accumulate(ctx, &job, (Progress){"Tracing T", 0, 1}) ||
        !(job.capture.shard.count > 0
              ? accumulator_write(ctx, &writer, accumulator, &T, &job.capture.shard)
              : accumulator_assemble(ctx, accumulator, &T) &&
                    projector_transport_write(ctx, &writer, &T)))
        return false;
    file_remove(job.checkpoint);
    return true;
}
