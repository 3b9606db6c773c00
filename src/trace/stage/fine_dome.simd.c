#include "trace/stage/fine_dome.h"

#include "trace/stage/fine_visibility.h"
#include "transport/compress/fine_fit.h"

/* The pictures of this many lights stay in the cache while all the vertices add to them. */
enum { LIGHTS_AT_ONCE = DEFAULT_LIGHTS };

enum { MOST_HANDS = 64 }; /* No pixel has fewer paths. */

/* A tile with more plain paths than this deals the lights out among each pixel's paths. Every light
 * keeps an even sample of them, and a few neighbouring lights have them all. */
enum { MOST_VERTICES = 512 };

typedef struct {
    const Stage *stage;
    const Tile *tile;
    FinePictures *pictures;
    FineVisibility *visibility;
    size_t first, end; /* Places in the dome's tour. */
    uint32_t paths;    /* Of a pixel. */
    uint32_t hands;    /* That the lights are dealt into. */
} Lighting;

INLINE void add_to_plane(Plane plane, UInt place, Spectrum L, Mask lanes) {
    FOR_LANES (k, lanes) {
        float *pixel = plane + place[k];
        pixel[0] += L.x[k], pixel[TILE_PIXELS] += L.y[k], pixel[2 * (size_t)TILE_PIXELS] += L.z[k];
    }
}

static void add_lights(void *state, const KeptVertices *kept) {
    const Lighting *lighting = state;
    const Stage *stage = lighting->stage;
    Plane *const *planes = lighting->pictures->of;
    const UInt hand = kept->path / (lighting->paths / lighting->hands);
    Mask needed = NO_LANES;
    FOR_LANES (k, planes[kept->pass] ? kept->v->active : NO_LANES)
        needed[k] = -pass_is_needed(kept->pass, lighting->tile->alpha[kept->place[k]],
                                    lighting->tile->ground[kept->place[k]]);
    if (lighting->first == 0)
        offer_scout(lighting->visibility, kept->v);
    uint64_t held = 0; /* A bit for each hand that some lane has. */
    FOR_LANES (k, kept->v->active)
        held |= (uint64_t)1 << hand[k];
    for (size_t at = lighting->first; at < lighting->end; at++) {
        const uint32_t dealt = (uint32_t)at & (lighting->hands - 1);
        if (!(held >> dealt & 1))
            continue;
        const size_t light = stage->tour[at];
        const Mask lanes =
            facing(kept->v, v_splat(dome_direction(stage->fine, light))) & (hand == dealt);
        if (!any(lanes) || is_all_hidden(lighting->visibility, light))
            continue;
        Spectrum f;
        const Spectrum L = v_scale(light_of_dome(lighting->visibility, kept->v, light, lanes, &f),
                                   splat((float)lighting->hands / (float)lighting->paths));
        const Spectrum diffuse =
            diffuse_part(kept, v_splat(dome_direction(stage->fine, light)), f, L);
        const Mask lit = lanes & has_light(L);
        add_to_plane(planes[PASS_ALL][light], kept->place, L, lit);
        if (any(needed))
            add_to_plane(planes[kept->pass][light], kept->place, v_sub(L, diffuse), lit & needed);
        if (kept->diffuse)
            add_to_plane(planes[PASS_DIFFUSE][light], kept->place, diffuse, lit);
    }
}

static bool add_direct(Context *ctx, const Stage *stage, FinePictures *pictures, const Tile *tile) {
    FirstHitsJob finer = stage->direct;
    finer.paths[PIXEL_PLAIN] = finer.paths[PIXEL_GLOSSY];
    const FirstHitsJob *job = &finer;
    SCOPED(first_hits_free) FirstHits hits = {0};
    uint32_t paths = 0, hands = 1;
    for (size_t place = 0; place < TILE_PIXELS; place++) {
        hits.kinds[place] = tile->kinds[place] == PIXEL_GLOSSY ? PIXEL_SKIPPED : tile->kinds[place];
        paths += tile->kinds[place] == PIXEL_PLAIN ? job->paths[PIXEL_PLAIN] : 0;
    }
    while (paths > MOST_VERTICES * hands && hands < MOST_HANDS)
        hands *= 2;
    if (!PER_ISA(trace_first_hits)(ctx, job, &(KnownTile){tile->window, tile->gains}, &hits))
        return false;
    FineVisibility visibility = {job, stage->fine};
    for (size_t first = 0; first < FINE_LIGHTS; first += LIGHTS_AT_ONCE) {
        Lighting lighting = {stage,       tile,  pictures,
                             &visibility, first, min_size(first + LIGHTS_AT_ONCE, FINE_LIGHTS),
                             1,           1};
        for (size_t at = first; at < lighting.end; at++)
            foresee_light(&visibility, stage->tour[at]);
        shade_vertices(job, &hits, PIXEL_UNIFORM, NULL, add_lights, &lighting);
        lighting.paths = job->paths[PIXEL_PLAIN], lighting.hands = hands;
        shade_vertices(job, &hits, PIXEL_PLAIN, NULL, add_lights, &lighting);
        if (!keep_going(ctx))
            return false;
    }
    return true;
}

/* Subsurface light has no hard edges, so a finer light has the mean of its parents'. */
static void spread_subsurface(const Stage *stage, const Tile *tile, FinePictures *pictures) {
    Plane *all = pictures->of[PASS_ALL];
    for (size_t place = 0; place < TILE_PIXELS; place++)
        for (size_t i = 0; tile->kinds[place] == PIXEL_GLOSSY && i < 3 * (size_t)BASE_LIGHTS; i++)
            all[i / 3][i % 3 * TILE_PIXELS + place] = 0;
    for (size_t light = BASE_LIGHTS; light < FINE_LIGHTS; light++)
        for (size_t k = 0; k < 2; k++)
            add_scaled(all[light], 0.5f, all[stage->fine->parents[light][k]], TILE_VALUES);
    if (pictures->of[PASS_SUBSURFACE])
        memcpy(pictures->of[PASS_SUBSURFACE], all, FINE_LIGHTS * sizeof(Plane));
}

bool fine_pictures_new(Context *ctx, const Stage *stage, FinePictures *pictures) {
    FOR_BITS (pass, stage->direct.passes | 1 << PASS_ALL) {
        if (!(pictures->of[pass] = allocate_lines(ctx, FINE_LIGHTS * sizeof(Plane))))
            return false;
        memset(pictures->of[pass], 0, FINE_LIGHTS * sizeof(Plane));
    }
    return true;
}

static bool fit_and_clear(Context *ctx, const Stage *stage, Plane *pictures, Tile *tile,
                          Pass pass) {
    bool is_lit[FINE_LIGHTS];
    for (size_t light = 0; light < FINE_LIGHTS; light++)
        is_lit[light] = largest_magnitude(pictures[light], TILE_VALUES) > 0;
    if (!memchr(is_lit, true, sizeof is_lit))
        return true;
    if (!fit_fine_tile(ctx, stage->fine, tile, stage->dome->lights, pictures, is_lit,
                       &tile->fine[pass]))
        return false;
    for (size_t light = 0; light < FINE_LIGHTS; light++)
        if (is_lit[light])
            memset(pictures[light], 0, sizeof(Plane));
    return true;
}

bool trace_fine_tile(Context *ctx, const Stage *stage, bool has_subsurface, FinePictures *pictures,
                     Tile *tile) {
    SCOPED(restore_denormals) const uint32_t mode = flush_denormals();
    (void)mode;
    if (!find_pixel_kinds(ctx, stage, tile))
        return false;
    if (has_subsurface)
        spread_subsurface(stage, tile, pictures);
    if (!add_direct(ctx, stage, pictures, tile))
        return false;
    FOR_BITS (pass, stage->direct.passes | 1 << PASS_ALL)
        if (!fit_and_clear(ctx, stage, pictures->of[pass], tile, pass))
            return false;
    return true;
}
