/* The G-buffer: what each pixel of a device looks at, past any glass and mirrors. Bounced light is
 * smooth between pixels that look at much the same. */
#pragma once

#include "base/jobs/parallel.h"
#include "trace/accel/world.h"

/* Means over the pixel. Where it sees nothing they are zero. */
typedef struct {
    Vec3 position, normal;
    Rgb albedo;
    float footprint; /* A pixel's width at that distance. */
} GPixel;

/* One for each pixel, for free(). */
GPixel *gbuffer_trace(Context *ctx, const World *world, const Pinhole *device, Progress progress);

/* Near 0 on one smooth surface, and well above 1 across a corner or a step that is deep beside
 * `span` pixels. */
static inline float surface_difference(const GPixel *own, const GPixel *other, float span) {
    const Vec3 turn = own->normal - other->normal;
    const float step =
        dot(own->position - other->position, own->normal) / (0.5f * span * own->footprint + 1e-30f);
    return 8 * dot(turn, turn) + min_f(step * step, 16);
}

/* What one path from a pixel finds. Jobs plan their work from a few of these. */
typedef struct {
    GPixel surface;
    float distance;   /* To its first hit, or 0. */
    float peakedness; /* Of a bounce there, if asked for. */
} SurfaceSample;

typedef struct {
    const World *world;
    const Pinhole *device;
    const uint32_t *pixels;
    size_t count;
    uint32_t paths; /* From each pixel. It divides 64. */
    bool with_peakedness;
    bool subject_only; /* Take the first surface, even a mirror, but never the ground. */
} SurfaceSampling;

/* Fills count * paths samples, on this thread. */
typedef bool SurfaceSampler(Context *ctx, const SurfaceSampling *sampling, SurfaceSample *samples);
DECLARE_PER_ISA(SurfaceSampler, sample_surfaces);

static inline bool sample_surfaces(Context *ctx, const SurfaceSampling *sampling,
                                   SurfaceSample *samples) {
    return FOR_ISA(sampling->world->isa, sample_surfaces)(ctx, sampling, samples);
}

/* `count` samples, spread evenly over the film, for free(). */
SurfaceSample *sample_film(Context *ctx, const World *world, const Pinhole *device, size_t count);
