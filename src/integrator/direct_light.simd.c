/* The light of a LightTable at kept vertices: shading and shadow rays. */
#include "integrator/first_hits.h"

#include "integrator/first_hits_packet.h"
#include "integrator/glass.h"
#include "integrator/medium.h"
#include "integrator/random_walk.h"
#include "integrator/wavefront.h"

/* A near lamp's surface, seen edge-on from the origin, cannot grow without bound. */
static const float MOST_GROWTH = 8;

typedef struct {
    Vector wi, target;
    Spectrum irradiance;
    Mask is_distant;
    Float spacing;
} Incident;

/* Four floats of each lane's lamp. Mostly all lanes have the same. */
INLINE Float4 field_of(const VirtualLamp *row, UInt column, bool same, size_t offset) {
    const float *field = (const float *)((const char *)row + offset);
    const UInt index = column * (uint32_t)(sizeof(VirtualLamp) / sizeof(float));
    if (!same)
        return gather4(field, index);
    field += index[0];
    return (Float4){splat(field[0]), splat(field[1]), splat(field[2]), splat(field[3])};
}
#define FIELD(name) field_of(row, column, same, offsetof(VirtualLamp, name))

/* A near lamp keeps its radiance, and takes the solid angle that it has from the vertex. */
INLINE void bring_near(const Vertex *v, Vector normal, Float nearness, Incident *light) {
    const Vector origin = v_splat(-vector_of(v->world->scene->origin));
    const Vector offset = v_add_scaled(light->wi, v_sub(origin, v->surface.position), nearness);
    const Vector wi = v_normalize(offset);
    const Float growth = lanes_clamp(v_dot(normal, wi) / v_dot(normal, light->wi), 0, MOST_GROWTH);
    light->is_distant = nearness == 0;
    light->target = v_add_scaled(origin, light->wi, 1 / nearness);
    light->irradiance = v_scale(light->irradiance, where(light->is_distant, splat(1), growth) /
                                                       at_least(v_dot(offset, offset), 1e-4f));
    light->wi = wi;
}

INLINE Incident incident(const Vertex *v, const LightTable *table, const VirtualLamp *row,
                         UInt column, bool same) {
    const Float4 numbers = FIELD(nearness);
    const Vector wi = v_of(FIELD(direction));
    Incident light = {wi, wi, v_of(FIELD(irradiance)), ALL_LANES, numbers.y};
    if (table->has_near)
        bring_near(v, v_of(FIELD(normal)), numbers.x, &light);
    return light;
}

INLINE Rays ray_to(const Vertex *v, const Incident *light) {
    Rays rays = spawn_ray(&v->surface, light->wi);
    if (any(~light->is_distant))
        rays.far = where(light->is_distant, rays.far, v_length(v_sub(light->target, rays.origin)));
    return rays;
}

static Spectrum through_glass(const Vertex *v, const Incident *light, int32_t max_depth,
                              Mask lanes) {
    const Target target = {v_where(light->is_distant, light->wi, light->target), light->is_distant,
                           max_depth};
    Refracted path;
    if (!any(lanes) || !refract_to(v, &target, lanes, &path))
        return V_ZERO;
    const Spectrum f = v_mul(vertex_eval(v, path.wi).value, path.gain);
    return v_only(path.found & has_light(f), v_mul(f, light->irradiance));
}

static Spectrum light_at(const Vertex *v, const LightTable *table, bool has_escapes,
                         int32_t max_depth) {
    const UInt column = v->paths->slot / SLOTS_PER_PATH;
    const bool same = !any(column != column[0]);
    const Vector front = v_scale(v->frame.n, v->wo.z);
    const Mask both_sides = v->flags & BSDF_TRANSMITS ? ALL_LANES : NO_LANES;
    Spectrum L = V_ZERO;
    for (size_t r = 0; r < table->rows; r++) {
        const Incident light = incident(v, table, table->lamps + r * table->columns, column, same);
        Mask lanes = v->active & (both_sides | (v_dot(light.wi, front) > 0));
        if (!any(lanes))
            continue;
        const Scattering scattering = vertex_eval(v, light.wi);
        Spectrum f = scattering.value;
        lanes &= has_light(f);
        if (has_escapes)
            f = v_scale(f, lanes_clamp((RAYS_TAKE_ALL - scattering.pdf * light.spacing) /
                                           (RAYS_TAKE_ALL - LIGHTS_SUFFICE),
                                       0, 1));
        const Rays rays = ray_to(v, &light);
        const Mask lit = transmit(v, &rays, lanes, same ? COHERENT : INCOHERENT, &f);
        L = v_add(L, v_only(lit, v_mul(f, light.irradiance)));
        if (v->world->bsdf_flags & BSDF_GLASS)
            L = v_add(L, through_glass(v, &light, max_depth, lanes & ~lit));
    }
    return v_mul(v->paths->beta, L);
}

static void prepare(Vertex *v, const PacketHeader *header) {
    v->depth = header->depth, v->is_first = header->depth == 1 && !header->at_exit;
    if (header->at_exit)
        vertex_at_known_exit(v, header->material);
    else if (header->material == medium_queue(v->world))
        vertex_in_medium(v);
    else
        vertex_prepare(v, header->material);
}

void PER_ISA(add_direct_light)(const FirstHitsJob *job, const FirstHits *hits,
                               const DirectLights lights[PIXEL_KINDS],
                               Rgb light[LAYER_BOUNCED][TILE_PIXELS]) {
    SCOPED(restore_denormals) const uint32_t mode = flush_denormals();
    Paths paths;
    Vertex v;
    v.world = job->world, v.mode = RADIANCE, v.paths = &paths;
    for (PixelKind kind = 0; kind < PIXEL_KINDS; kind++) {
        const uint32_t *words = hits->vertices[kind].items;
        const size_t count = lights[kind].surfaces.rows > 0 ? hits->vertices[kind].count : 0;
        for (size_t at = 0; at < count;) {
            PacketHeader header;
            at = (size_t)(packet_read(words + at, &header, &paths) - words);
            const UInt place = paths.slot % SLOTS_PER_PATH;
            v.active = first_lanes(header.count);
            FOR_LANES (k, hits->glossy_count > 0 ? v.active : NO_LANES)
                v.active[k] = -(hits->kinds[place[k]] == kind);
            if (!any(v.active))
                continue;
            prepare(&v, &header);
            const Spectrum L =
                light_at(&v, header.at_exit ? &lights[kind].exits : &lights[kind].surfaces,
                         kind == PIXEL_GLOSSY && !header.at_exit, job->max_depth);
            scatter_add(light[header.at_exit ? LAYER_SUBSURFACE : LAYER_DIRECT], place, L,
                        v.active);
        }
    }
    (void)mode;
}
