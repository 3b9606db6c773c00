#include "trace/stage/stage.h"

#include "trace/path/gbuffer.h"

enum { PATHS = 16 };

/* Hits that lie more than this many pixels' widths behind the nearest are on another surface. */
static const float SAME_SURFACE = 8;

typedef struct {
    const World *world;
    const Pinhole *camera;
    Image *const *images;
} DataTracing;

static void fill_pixel(const DataTracing *job, size_t pixel, const SurfaceSample *samples) {
    float nearest = INFINITY, count = 0;
    for (const SurfaceSample *sample = samples; sample < samples + PATHS; sample++) {
        image_add(job->images[DATA_ALBEDO], pixel, sample->surface.albedo / PATHS);
        image_add(job->images[DATA_NORMAL], pixel, sample->surface.normal / PATHS);
        nearest = sample->surface.footprint > 0 ? min_f(nearest, sample->distance) : nearest;
    }
    Vec3 sum = BLACK;
    for (const SurfaceSample *sample = samples; sample < samples + PATHS; sample++)
        if (sample->surface.footprint > 0 &&
            sample->distance <= nearest + SAME_SURFACE * sample->surface.footprint)
            sum += sample->surface.position, count++;
    if (count == 0)
        return;
    const Pinhole *camera = job->camera;
    image_add(job->images[DATA_POSITION], pixel,
              sum / count + vector_of(job->world->scene->origin));
    image_add(job->images[DATA_DEPTH], pixel,
              splat3(dot(sum / count - camera->position, camera->axes.n)));
}

static bool fill_row(Context *ctx, void *own_job, size_t y) {
    const DataTracing *job = own_job;
    const size_t width = job->camera->size.width;
    SCOPED_MEMORY uint32_t *pixels = allocate(ctx, width, sizeof(uint32_t));
    SCOPED_MEMORY SurfaceSample *samples = allocate(ctx, width * PATHS, sizeof(SurfaceSample));
    if (!pixels || !samples)
        return false;
    for (size_t x = 0; x < width; x++)
        pixels[x] = (uint32_t)(y * width + x);
    if (!sample_surfaces(
            ctx,
            &(SurfaceSampling){job->world, job->camera, pixels, width, PATHS, .subject_only = true},
            samples))
        return false;
    for (size_t x = 0; x < width; x++)
        fill_pixel(job, pixels[x], samples + x * PATHS);
    return true;
}

bool trace_data_passes(Context *ctx, const World *world, const Pinhole *camera,
                       Image *const images[DATA_PASSES]) {
    return parallel_for(ctx, NO_PROGRESS, camera->size.height, fill_row,
                        &(DataTracing){world, camera, images});
}
