#include "trace/path/gbuffer.h"

enum { PATHS = 16, PIXELS_PER_STEP = 512 };

typedef struct {
    const World *world;
    const Pinhole *device;
    GPixel *gbuffer;
} GBufferFill;

static GPixel mean_of(const SurfaceSample *samples) {
    GPixel sum = {0};
    float hits = 0;
    for (const SurfaceSample *sample = samples; sample < samples + PATHS; sample++) {
        const GPixel *own = &sample->surface;
        sum = (GPixel){sum.position + own->position, sum.normal + own->normal,
                       sum.albedo + own->albedo, sum.footprint + own->footprint};
        hits += own->footprint > 0 ? 1 : 0;
    }
    return hits > 0 ? (GPixel){sum.position / hits, sum.normal / hits, sum.albedo / PATHS,
                               sum.footprint / hits}
                    : (GPixel){0};
}

static bool trace_pixels(Context *ctx, void *job, size_t step) {
    const GBufferFill *own = job;
    const size_t first = step * PIXELS_PER_STEP,
                 count = min_size(PIXELS_PER_STEP, pixel_count(own->device->size) - first);
    uint32_t pixels[PIXELS_PER_STEP];
    for (size_t i = 0; i < PIXELS_PER_STEP; i++)
        pixels[i] = (uint32_t)(first + i);
    SCOPED_MEMORY SurfaceSample *samples = allocate(ctx, count * PATHS, sizeof(SurfaceSample));
    if (!samples ||
        !sample_surfaces(ctx, &(SurfaceSampling){own->world, own->device, pixels, count, PATHS},
                         samples))
        return false;
    for (size_t i = 0; i < count; i++)
        own->gbuffer[first + i] = mean_of(samples + i * PATHS);
    return true;
}

GPixel *gbuffer_trace(Context *ctx, const World *world, const Pinhole *device, Progress progress) {
    const size_t pixels = pixel_count(device->size);
    SCOPED_MEMORY GPixel *gbuffer = allocate(ctx, pixels, sizeof(GPixel));
    GBufferFill job = {world, device, gbuffer};
    return gbuffer && parallel_for(ctx, progress, divide_up(pixels, PIXELS_PER_STEP), trace_pixels,
                                   &job)
               ? TAKE(gbuffer)
               : NULL;
}

/* A Fibonacci lattice. */
SurfaceSample *sample_film(Context *ctx, const World *world, const Pinhole *device, size_t count) {
    const Size size = device->size;
    SCOPED_MEMORY uint32_t *pixels = allocate(ctx, count, sizeof(uint32_t));
    SCOPED_MEMORY SurfaceSample *samples = allocate(ctx, count, sizeof(SurfaceSample));
    if (!pixels || !samples)
        return NULL;
    for (size_t k = 0; k < count; k++)
        pixels[k] = (uint32_t)((2 * k + 1) * size.height / (2 * count) * size.width +
                               ((uint64_t)(uint32_t)(k * 0x9E3779B9u) * size.width >> 32));
    return sample_surfaces(ctx, &(SurfaceSampling){world, device, pixels, count, 1}, samples)
               ? TAKE(samples)
               : NULL;
}
