#include "trace/path/gbuffer.h"

#include "trace/path/wavefront.h"

enum { MOST_MIRRORS = 8 };
enum { TRAVELLED }; /* The payload. */

typedef struct {
    const SurfaceSampling *sampling;
    SurfaceSample *samples; /* By slot. */
} State;

static void record(void *state, Vertex *v) {
    const State *own = state;
    Paths *paths = v->paths;
    if (v->is_first) {
        Sampler sampler = paths->sampler;
        Float peak = ZERO;
        if (own->sampling->with_peakedness) {
            const Bounce bounce = vertex_sample(v, next_2d(&sampler));
            peak = only(bounce.valid, peakedness(v, bounce.f));
        }
        FOR_LANES (k, v->active) {
            own->samples[paths->slot[k]].distance = paths->hit.distance[k];
            own->samples[paths->slot[k]].peakedness = peak[k];
        }
    }
    const Float footprint =
        pixel_width(own->sampling->device, paths->payload[TRAVELLED] += paths->hit.distance);
    const BsdfSummary summary = bsdf_summary(v->bsdf, v->wo);
    const Vector normal = v_where(v->wo.z < 0, v_negate(v->frame.n), v->frame.n);
    const Spectrum albedo = v_mul(paths->beta, summary.albedo);
    const bool subject_only = own->sampling->subject_only;
    const Mask stops = subject_only ? ALL_LANES : summary.continuous;
    FOR_LANES (k, subject_only && is_ground(v) ? NO_LANES : v->active & stops)
        own->samples[paths->slot[k]].surface = (GPixel){
            v_lane(&v->surface.position, k), v_lane(&normal, k), v_lane(&albedo, k), footprint[k]};
    v->active &= ~stops;
}

bool PER_ISA(sample_surfaces)(Context *ctx, const SurfaceSampling *sampling,
                              SurfaceSample *samples) {
    State state = {sampling, samples};
    SCOPED_MEMORY Wavefront *wave = wavefront_new(
        ctx, (PathJob){sampling->world, sampling->device, .stream = STREAM_GBUFFER,
                       .max_vertices = MOST_MIRRORS + 1, .state = &state, .on_vertex = record});
    for (size_t i = 0; wave && i < sampling->count; i++) {
        wavefront_add(wave, sampling->pixels[i], 0, sampling->paths);
        if (wave->count < WAVEFRONT_PATHS && i + 1 < sampling->count)
            continue;
        wavefront_trace(wave);
        state.samples += wave->count;
        wave->count = 0;
    }
    return wave != NULL;
}
