/* The light of a LightTable at kept vertices: shading and shadow rays. */
#include "trace/light/emitter.h"
#include "trace/path/glass.h"
#include "trace/path/medium.h"
#include "trace/path/random_walk.h"
#include "trace/path/wavefront.h"
#include "trace/stage/first_hits.h"
#include "trace/stage/first_hits_packet.h"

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

/* In place of a pdf, it has the lamp's spacing. */
INLINE LightSample incident(const Vertex *v, const LightTable *table, const VirtualLamp *row,
                            UInt column, bool same) {
    const Float4 numbers = FIELD(nearness);
    const Vector wi = v_of(FIELD(direction));
    LightSample light = {wi, wi, v_of(FIELD(irradiance)), numbers.y, ALL_LANES};
    if (table->has_near)
        bring_near(v->world, v->surface.position, v_of(FIELD(normal)), numbers.x, &light);
    return light;
}

INLINE Rays ray_to(const Vertex *v, const LightSample *light) {
    Rays rays = spawn_ray(&v->surface, light->wi);
    if (any(~light->is_distant))
        rays.far = where(light->is_distant, rays.far, v_length(v_sub(light->target, rays.origin)));
    return rays;
}

static Spectrum through_glass(const Vertex *v, const LightSample *light, int32_t max_depth,
                              Mask lanes) {
    const Target target = {v_where(light->is_distant, light->wi, light->target), light->is_distant,
                           max_depth};
    Refracted path;
    if (!any(lanes) || !refract_to(v, &target, lanes, &path))
        return V_ZERO;
    const Spectrum f = v_mul(vertex_eval(v, path.wi).value, path.gain);
    return v_only(path.found & has_light(f), v_mul(f, light->weight));
}

/* With a bit for each row of the table, modulo 32. */
typedef struct {
    Spectrum L;
    UInt lit, hidden;
} Shading;

static Shading light_at(const Vertex *v, const LightTable *table, bool has_escapes,
                        const FirstHitsJob *job) {
    const UInt column = v->paths->slot / SLOTS_PER_PATH;
    const bool same = !any(column != column[0]);
    const Vector front = v_scale(v->frame.n, v->wo.z);
    const Mask both_sides = v->flags & BSDF_TRANSMITS ? ALL_LANES : NO_LANES;
    Spectrum L = V_ZERO;
    UInt lit_rows = splat_uint(0), hidden_rows = lit_rows;
    for (size_t r = 0; r < table->rows; r++) {
        const LightSample light =
            incident(v, table, table->lamps + r * table->columns, column, same);
        Mask lanes = v->active & (both_sides | (v_dot(light.wi, front) > 0));
        if (!any(lanes))
            continue;
        const Scattering scattering = vertex_eval(v, light.wi);
        Spectrum f = scattering.value;
        lanes &= has_light(f);
        if (has_escapes)
            f = v_scale(f, lanes_clamp((RAYS_TAKE_ALL - scattering.pdf * light.pdf) /
                                           (RAYS_TAKE_ALL - LIGHTS_SUFFICE),
                                       0, 1));
        const Rays rays = ray_to(v, &light);
        const Mask lit =
            job->unshadowed ? lanes : transmit(v, &rays, lanes, same ? COHERENT : INCOHERENT, &f);
        L = v_add(L, v_only(lit, v_mul(f, light.weight)));
        lit_rows |= (UInt)lit & 1u << r % 32, hidden_rows |= (UInt)(lanes & ~lit) & 1u << r % 32;
        if (job->bends && v->world->bsdf_flags & BSDF_GLASS)
            L = v_add(L, through_glass(v, &light, job->max_depth, lanes & ~lit));
    }
    return (Shading){v_mul(v->paths->beta, L), lit_rows, hidden_rows};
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

/* One kind of pixel in a tile. */
typedef struct {
    const DirectLights *lights;
    PixelKind kind;
    const FirstHitsJob *job;
    Rgb (*light)[TILE_PIXELS];
    Rgb scouted[TILE_PIXELS];
    uint32_t lit[TILE_PIXELS], hidden[TILE_PIXELS]; /* As Shading has them, for the scouts. */
    uint32_t chosen[TILE_PIXELS];                   /* All ones for each pixel to shade. */
} Pixels;

typedef void Shader(const Vertex *v, UInt place, bool at_exit, Pixels *pixels);

static void shade_vertices(const FirstHits *hits, Shader *shade, Pixels *pixels) {
    Paths paths;
    Vertex v;
    v.world = pixels->job->world, v.mode = RADIANCE, v.paths = &paths;
    const uint32_t *words = hits->vertices[pixels->kind].items;
    for (size_t at = 0; at < hits->vertices[pixels->kind].count;) {
        PacketHeader header;
        at = (size_t)(packet_read(words + at, &header, &paths) - words);
        const UInt place = paths.slot % SLOTS_PER_PATH;
        v.active = first_lanes(header.count) & (Mask)gather_uints(pixels->chosen, place);
        if (!any(v.active))
            continue;
        prepare(&v, &header);
        if (keep_pass(&v, pixels->job->pass))
            shade(&v, place, header.at_exit, pixels);
    }
}

static void shade_first(const Vertex *v, UInt place, bool at_exit, Pixels *pixels) {
    const DirectLights *lights = pixels->lights;
    const LightTable *table = at_exit ? &lights->exits : &lights->wide;
    if (table->rows > 0)
        scatter_add(pixels->light[at_exit ? LAYER_SUBSURFACE : LAYER_DIRECT], place,
                    light_at(v, table, pixels->kind == PIXEL_GLOSSY && !at_exit, pixels->job).L,
                    v->active);
    if (at_exit || lights->scouts.rows == 0)
        return;
    const Shading scouted = light_at(v, &lights->scouts, false, pixels->job);
    scatter_add(pixels->scouted, place, scouted.L, v->active);
    for (size_t k = 0; k < LANES; k++)
        pixels->lit[place[k]] |= scouted.lit[k], pixels->hidden[place[k]] |= scouted.hidden[k];
}

static void shade_finely(const Vertex *v, UInt place, bool at_exit, Pixels *pixels) {
    if (!at_exit)
        scatter_add(pixels->light[LAYER_DIRECT], place,
                    light_at(v, &pixels->lights->fine, false, pixels->job).L, v->active);
}

/* A neighbour's scouts count too, so that little passes between them. */
static bool is_in_penumbra(const Pixels *pixels, int x, int y) {
    uint32_t lit = 0, hidden = 0;
    for (int row = clamp_i(y - 1, 0, y); row <= clamp_i(y + 1, y, TILE_SIDE - 1); row++)
        for (int column = clamp_i(x - 1, 0, x); column <= clamp_i(x + 1, x, TILE_SIDE - 1);
             column++)
            lit |= pixels->lit[row * TILE_SIDE + column],
                hidden |= pixels->hidden[row * TILE_SIDE + column];
    return (lit & hidden) != 0;
}

/* Keeps the scouts' light where it will do, and chooses the other pixels. Returns if there are any.
 */
static bool choose_penumbra(Pixels *pixels) {
    bool some = false;
    for (int i = 0; i < TILE_PIXELS; i++) {
        if (!is_in_penumbra(pixels, i % TILE_SIDE, i / TILE_SIDE))
            pixels->light[LAYER_DIRECT][i] += pixels->scouted[i], pixels->chosen[i] = 0;
        some |= pixels->chosen[i] != 0;
    }
    return some;
}

void PER_ISA(add_direct_light)(const FirstHitsJob *job, const FirstHits *hits,
                               const DirectLights lights[PIXEL_KINDS],
                               Rgb light[LAYER_BOUNCED][TILE_PIXELS]) {
    SCOPED(restore_denormals) const uint32_t mode = flush_denormals();
    for (PixelKind kind = 0; kind < PIXEL_KINDS; kind++) {
        if (hits->vertices[kind].count == 0 || lights[kind].wide.rows + lights[kind].fine.rows == 0)
            continue;
        Pixels pixels = {&lights[kind], kind, job, light};
        for (size_t i = 0; i < TILE_PIXELS; i++)
            pixels.chosen[i] = hits->kinds[i] == kind ? ~0u : 0;
        shade_vertices(hits, shade_first, &pixels);
        if (lights[kind].scouts.rows > 0 && choose_penumbra(&pixels))
            shade_vertices(hits, shade_finely, &pixels);
    }
    (void)mode;
}
