#include "integrator/data_passes.h"

#include "integrator/gbuffer.h"

enum { PATHS = 16 };

/* Hits that lie more than this many pixels' widths behind the nearest are on another surface. */
static const float SAME_SURFACE = 8;

typedef struct {
    const World *world;
    const Pinhole *camera;
    Image *const *images;
} Job;

static void fill_pixel(const Job *job, size_t pixel, const Probe *probes) {
    float nearest = INFINITY, count = 0;
    for (const Probe *probe = probes; probe < probes + PATHS; probe++) {
        image_add(job->images[DATA_ALBEDO], pixel, probe->surface.albedo / PATHS);
        image_add(job->images[DATA_NORMAL], pixel, probe->surface.normal / PATHS);
        nearest = probe->surface.footprint > 0 ? min_f(nearest, probe->distance) : nearest;
    }
    Vec3 sum = BLACK;
    for (const Probe *probe = probes; probe < probes + PATHS; probe++)
        if (probe->surface.footprint > 0 &&
            probe->distance <= nearest + SAME_SURFACE * probe->surface.footprint)
            sum += probe->surface.position, count++;
    if (count == 0)
        return;
    const Pinhole *camera = job->camera;
    image_add(job->images[DATA_POSITION], pixel,
              sum / count + vector_of(job->world->scene->origin));
    image_add(job->images[DATA_DEPTH], pixel,
              splat3(dot(sum / count - camera->position, camera->axes.n)));
}

static bool fill_row(Context *ctx, void *own_job, size_t y) {
    const Job *job = own_job;
    const size_t width = job->camera->size.width;
    SCOPED_MEMORY uint32_t *pixels = allocate(ctx, width, sizeof(uint32_t));
    SCOPED_MEMORY Probe *probes = allocate(ctx, width * PATHS, sizeof(Probe));
    if (!pixels || !probes)
        return false;
    for (size_t x = 0; x < width; x++)
        pixels[x] = (uint32_t)(y * width + x);
    if (!probe_pixels(
            ctx, &(Probing){job->world, job->camera, pixels, width, PATHS, .subject_only = true},
            probes))
        return false;
    for (size_t x = 0; x < width; x++)
        fill_pixel(job, pixels[x], probes + x * PATHS);
    return true;
}

bool trace_data_passes(Context *ctx, const World *world, const Pinhole *camera,
                       Image *const images[DATA_PASSES]) {
    return parallel_for(ctx, NO_PROGRESS, camera->size.height, fill_row,
                        &(Job){world, camera, images});
}
