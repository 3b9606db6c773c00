/* The light of a LightTable at kept vertices: shading and shadow rays. */
#include "trace/stage/kept_vertices.h"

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

/* With a bit for each row of the table, modulo 32. */
typedef struct {
    Spectrum L, diffuse;
    UInt lit, hidden;
} Shading;

static Shading light_at(const KeptVertices *kept, const LightTable *table, bool has_escapes,
                        const FirstHitsJob *job) {
    const Vertex *v = kept->v;
    const bool same = !any(kept->path != kept->path[0]);
    Shading sum = {V_ZERO, V_ZERO};
    for (size_t r = 0; r < table->rows; r++) {
        const LightSample light =
            incident(v, table, table->lamps + r * table->columns, kept->path, same);
        Mask lanes = facing(v, light.wi);
        if (!any(lanes))
            continue;
        const Scattering scattering = vertex_eval(v, light.wi);
        Spectrum f = scattering.value;
        lanes &= has_light(f);
        if (has_escapes)
            f = v_scale(f, lanes_clamp((RAYS_TAKE_ALL - scattering.pdf * light.pdf) /
                                           (RAYS_TAKE_ALL - LIGHTS_SUFFICE),
                                       0, 1));
        Mask lit = lanes;
        const Spectrum L = shadowed_light(job, v, &light, f, same ? COHERENT : INCOHERENT, &lit);
        sum.L = v_add(sum.L, L);
        sum.diffuse = v_add(sum.diffuse, diffuse_part(kept, light.wi, scattering.value, L));
        sum.lit |= (UInt)lit & 1u << r % 32, sum.hidden |= (UInt)(lanes & ~lit) & 1u << r % 32;
    }
    sum.L = v_mul(v->paths->beta, sum.L), sum.diffuse = v_mul(v->paths->beta, sum.diffuse);
    return sum;
}

/* One kind of pixel in a tile. */
typedef struct {
    const DirectLights *lights;
    PixelKind kind;
    const FirstHitsJob *job;
    TileLight *light;
    Rgb scouted[PASS_COUNT][TILE_PIXELS];
    uint32_t lit[TILE_PIXELS], hidden[TILE_PIXELS]; /* As Shading has them, for the scouts. */
    uint32_t chosen[TILE_PIXELS];                   /* All ones for each pixel to shade. */
} Pixels;

static Shading add_table(const Pixels *pixels, const KeptVertices *kept, const LightTable *table,
                         Rgb passes[PASS_COUNT][TILE_PIXELS]) {
    const Shading shading = light_at(kept, table, pixels->kind == PIXEL_GLOSSY, pixels->job);
    if (table->rows > 0)
        add_to_passes(pixels->job, kept, shading.L, shading.diffuse, passes);
    return shading;
}

static void shade_first(void *state, const KeptVertices *kept) {
    Pixels *pixels = state;
    const DirectLights *lights = pixels->lights;
    if (kept->v->flags & QUEUE_EXIT) {
        scatter_add(pixels->light->subsurface, kept->place,
                    light_at(kept, &lights->exits, false, pixels->job).L, kept->v->active);
        return;
    }
    add_table(pixels, kept, &lights->wide, pixels->light->direct);
    const Shading scouted = add_table(pixels, kept, &lights->scouts, pixels->scouted);
    for (size_t k = 0; lights->scouts.rows > 0 && k < LANES; k++)
        pixels->lit[kept->place[k]] |= scouted.lit[k],
            pixels->hidden[kept->place[k]] |= scouted.hidden[k];
}

static void shade_finely(void *state, const KeptVertices *kept) {
    const Pixels *pixels = state;
    if (!(kept->v->flags & QUEUE_EXIT))
        add_table(pixels, kept, &pixels->lights->fine, pixels->light->direct);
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
            add_pixel(pixels->job, (size_t)i, WHITE, pixels->scouted, pixels->light->direct),
                pixels->chosen[i] = 0;
        some |= pixels->chosen[i] != 0;
    }
    return some;
}

void PER_ISA(add_direct_light)(const FirstHitsJob *job, const FirstHits *hits,
                               const DirectLights *const lights[PIXEL_KINDS], TileLight *light) {
    SCOPED(restore_denormals) const uint32_t mode = flush_denormals();
    for (PixelKind kind = 0; kind < PIXEL_UNIFORM; kind++) {
        if (hits->vertices[kind].count == 0 || !lights[kind] ||
            lights[kind]->wide.rows + lights[kind]->fine.rows == 0)
            continue;
        Pixels pixels;
        pixels.lights = lights[kind], pixels.kind = kind, pixels.job = job, pixels.light = light;
        clear_passes(job, pixels.scouted);
        for (size_t i = 0; i < TILE_PIXELS; i++)
            pixels.chosen[i] = hits->kinds[i] == kind ? ~0u : 0,
            pixels.lit[i] = pixels.hidden[i] = 0;
        shade_vertices(job, hits, kind, pixels.chosen, shade_first, &pixels);
        if (lights[kind]->scouts.rows > 0 && choose_penumbra(&pixels))
            shade_vertices(job, hits, kind, pixels.chosen, shade_finely, &pixels);
    }
    (void)mode;
}
