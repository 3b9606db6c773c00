/* FirstHits as vertices again, and the light that reaches them from one direction. */
#pragma once

#include "trace/light/emitter.h"
#include "trace/path/glass.h"
#include "trace/path/wavefront.h"
#include "trace/stage/first_hits.h"

typedef struct {
    const Vertex *v;
    UInt place, path;      /* Each lane's pixel in the tile, and its number in that pixel. */
    Pass pass;             /* That has their light, apart from that of `diffuse`. */
    const Vertex *diffuse; /* The same with only its diffuse lobes, or NULL if there is no need. */
} KeptVertices;

typedef void Shader(void *state, const KeptVertices *kept);

/* `chosen` has all ones for each pixel to shade, or is NULL for every pixel of the kind. */
#define shade_vertices PER_ISA(shade_vertices)
void shade_vertices(const FirstHitsJob *job, const FirstHits *hits, PixelKind kind,
                    const uint32_t *chosen, Shader *shade, void *state);

/* The lanes whose shading normal lets them take light from a direction. */
INLINE Mask facing(const Vertex *v, Vector direction) {
    return v->flags & BSDF_TRANSMITS ? v->active
                                     : v->active & (v_dot(direction, v->frame.n) * v->wo.z > 0);
}

INLINE bool bends_at(const FirstHitsJob *job, const Vertex *v) {
    return v->world->bsdf_flags & BSDF_GLASS &&
           (v->flags & QUEUE_MEDIUM ? job->bends_in_media : job->bends);
}

#define through_glass PER_ISA(through_glass)
Spectrum through_glass(const Vertex *v, const LightSample *light, int32_t max_depth, Mask lanes);

/* `f` is what the lanes would scatter if nothing were in the way. This gives what they do scatter,
 * without their throughput, and leaves the lanes that the straight ray reaches. */
INLINE Spectrum shadowed_light(const FirstHitsJob *job, const Vertex *v, const LightSample *light,
                               Spectrum f, Coherence coherence, Mask *lanes) {
    const Mask asked = *lanes;
    Rays rays = spawn_ray(&v->surface, light->wi);
    if (any(~light->is_distant))
        rays.far = where(light->is_distant, rays.far, v_length(v_sub(light->target, rays.origin)));
    *lanes = job->unshadowed ? asked : transmit(v, &rays, asked, coherence, &f);
    const Spectrum L = v_only(*lanes, v_mul(f, light->weight));
    return bends_at(job, v) ? v_add(L, through_glass(v, light, job->max_depth, asked & ~*lanes))
                            : L;
}

INLINE LightSample distant_light(Vector direction) {
    return (LightSample){direction, direction, v_splat(WHITE), ZERO, ALL_LANES};
}

/* Under irradiance 1, with the throughput. `f` receives the BSDF's value. */
INLINE Spectrum light_from(const FirstHitsJob *job, const Vertex *v, Vector direction, Mask lanes,
                           Spectrum *f) {
    const LightSample light = distant_light(direction);
    *f = vertex_eval(v, direction).value;
    lanes &= has_light(*f);
    return v_mul(v->paths->beta, shadowed_light(job, v, &light, *f, COHERENT, &lanes));
}

/* The part of the light L from a direction that is diffuse. `f` is the whole BSDF's value. */
INLINE Spectrum diffuse_part(const KeptVertices *kept, Vector direction, Spectrum f, Spectrum L) {
    if (!kept->diffuse)
        return V_ZERO;
    const Spectrum own = v_mul(L, vertex_eval(kept->diffuse, direction).value);
    return (Spectrum){divide_or_zero(own.x, f.x), divide_or_zero(own.y, f.y),
                      divide_or_zero(own.z, f.z)};
}

/* Adds direct light to PASS_ALL, and to those of its passes that the job wants. */
INLINE void add_to_passes(const FirstHitsJob *job, const KeptVertices *kept, Spectrum L,
                          Spectrum diffuse, Rgb passes[PASS_COUNT][TILE_PIXELS]) {
    scatter_add(passes[PASS_ALL], kept->place, L, kept->v->active);
    if (job->passes >> kept->pass & 1)
        scatter_add(passes[kept->pass], kept->place, v_sub(L, diffuse), kept->v->active);
    if (kept->diffuse)
        scatter_add(passes[PASS_DIFFUSE], kept->place, diffuse, kept->v->active);
}

/* passes[pass][place] += gain * more[pass][place], in the passes that the job wants. */
static inline void add_pixel(const FirstHitsJob *job, size_t place, Rgb gain,
                             Rgb more[PASS_COUNT][TILE_PIXELS],
                             Rgb passes[PASS_COUNT][TILE_PIXELS]) {
    FOR_BITS (pass, job->passes | 1 << PASS_ALL)
        passes[pass][place] += gain * more[pass][place];
}

static inline void clear_passes(const FirstHitsJob *job, Rgb passes[PASS_COUNT][TILE_PIXELS]) {
    FOR_BITS (pass, job->passes | 1 << PASS_ALL)
        memset(passes[pass], 0, sizeof passes[pass]);
}
