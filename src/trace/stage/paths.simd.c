#include "trace/stage/paths.h"

#include "trace/bsdf/warp.h"
#include "trace/path/layers.h"
#include "trace/stage/exit_gathering.h"
#include "trace/stage/shared_visibility.h"

typedef struct {
    const Stage *stage;
    const Wavefront *wave;
    Window window;
    Tile *tile;                     /* NULL in an apron. */
    const SharedVisibility *shared; /* May be NULL. */
    const StageSums *sums;
    Context *ctx;
    ExitGathering *exits; /* Of the walks that start where the camera's rays land. */
    bool ok;
    uint32_t place[WAVEFRONT_PATHS + LANES]; /* Each slot's pixel in the window, as in a tile. */
} State;

INLINE UInt places_of(const State *state, const Paths *paths) {
    return gather_uints(state->place, paths->slot);
}

INLINE UInt pixels_in_region(const State *state, UInt place) {
    const Window region = state->sums->region;
    return (place / TILE_SIDE + (state->window.y - region.y)) * region.width + place % TILE_SIDE +
           (state->window.x - region.x);
}

/* Where each lane's row starts among the sums. */
INLINE UInt rows_of(const State *state, UInt place, UInt layer) {
    const StageSums *sums = state->sums;
    const UInt pixel = select_uint(layer == LAYER_DIRECT, place, pixels_in_region(state, place));
    return (gather_uints(sums->first_row, layer) + pixel) * (uint32_t)sums->stride;
}

/* The payload: the throughput and albedo of the path's first vertex that lights can reach, its
 * Tail, and left_to_rays() at its last bounce that was not a delta. */
enum { FIRST_ALBEDO, TAIL, RAYS_SHARE };

/* What a path has met since its last bounce that was not a delta. */
typedef enum {
    MIRRORS,           /* Mirrors or glass, which no shadow ray follows. */
    AS_SHADOW_RAYS_GO, /* Nothing, or the refractions that refract_to() follows. */
    FROM_MEDIUM,       /* Nothing, and it has left a medium, where shadow rays go straight. */
    FROM_NARROW /* As shadow rays go, from a lobe that is too narrow for lights with no size. */
} Tail;

/* Lobes of at most this alpha would show the lights as dots. Refraction makes a lobe narrower. */
static const float NARROW_ALPHA = 0.1f, NARROW_REFRACTING_ALPHA = 0.25f;

INLINE Mask is_narrow(const Vertex *v) {
    if (!(v->flags & BSDF_PEAKED) || v->flags & (QUEUE_MEDIUM | BSDF_WALKS))
        return NO_LANES;
    const Float alpha = bsdf_summary(v->bsdf, v->wo).alpha;
    return (alpha > 0) &
           (alpha < (v->flags & BSDF_TRANSMITS ? NARROW_REFRACTING_ALPHA : NARROW_ALPHA));
}

/* The share of a narrow lobe's light that its own rays bring, from soft lights. It rises well
 * before their density is one for each light, since a grazing lobe is much narrower across than
 * along. */
INLINE Float left_to_rays(const Dome *dome, Float pdf) {
    const float spacing = 4 * PI / max_f((float)dome->lights, DEFAULT_LIGHTS);
    return lanes_clamp((pdf * spacing - 0.05f) / 0.2f, 0, 1);
}

/* What the vertex would send along its path, from a light with no size that nothing hides. */
INLINE Spectrum scattered(const Dome *dome, const Vertex *v, Mask narrow, Vector direction) {
    const Scattering scattering = vertex_eval(v, direction);
    const Spectrum L = v_mul(v->paths->beta, scattering.value);
    return any(narrow) ? v_scale(L, 1 - only(narrow, left_to_rays(dome, scattering.pdf))) : L;
}

/* Bounced light that is dimmer than this share of that gets its shadow ray by chance. Skin has many
 * more paths. */
static const float DIM = 0.05f, DIM_IN_SKIN = 0.4f;

/* The lanes to trace. `u` steps on to the next light's number, so that a vertex's rays spread
 * evenly over the dome. */
INLINE Mask play_roulette(const Vertex *v, Spectrum *L, Float *u, Float *boost) {
    const float dim = v->flags & (QUEUE_EXIT | BSDF_WALKS) && v->depth > 1 ? DIM_IN_SKIN : DIM;
    const Float chance = at_most(v_largest(*L) / (dim * v->paths->payload[FIRST_ALBEDO]), 1);
    const Mask counts = v->active & has_light(*L);
    const Float next = *u + only(counts, chance);
    *u = where(next >= 1, next - 1, next);
    *boost = 1 / chance;
    *L = v_scale(*L, *boost);
    return counts & (next >= 1);
}

/* The lanes that light from a direction reaches. It dims `L` by what is on the way. */
INLINE Mask unshadowed(const Vertex *v, Vector direction, Mask lanes, Spectrum *L) {
    const Rays rays = spawn_ray(&v->surface, direction);
    return transmit(v, &rays, lanes, v->depth == 1 ? COHERENT : INCOHERENT, L);
}

/* The same for a light with no size, which no path can meet. Behind glass, `L` becomes what the
 * bent ray brings, times `boost`. */
INLINE Mask reached(const State *state, const Vertex *v, Vector direction, Mask lanes, Float boost,
                    Spectrum *L) {
    const Mask lit = unshadowed(v, direction, lanes, L);
    Refracted path;
    if (!(v->world->bsdf_flags & BSDF_GLASS) || v->flags & QUEUE_MEDIUM || !any(lanes & ~lit) ||
        !refract_to(v, &(Target){direction, ALL_LANES, state->stage->sampling.max_depth},
                    lanes & ~lit, &path))
        return lit;
    const Spectrum bent = v_mul(scattered(state->stage->dome, v, is_narrow(v), path.wi), path.gain);
    *L = v_where(path.found, v_scale(bent, boost), *L);
    return lit | (path.found & has_light(*L));
}

enum { MOST_RUNS = 3 };

/* Lanes that add to the same sums. Most packets of first vertices have one or two such runs. */
typedef struct {
    size_t count; /* 0 if there are more. */
    Mask lanes[MOST_RUNS];
    Rgb *sums[MOST_RUNS];
} Runs;

INLINE Runs runs_of(const State *state, const Vertex *v, UInt first) {
    Runs runs = {0};
    FOR_VALUES (same, first, v->active) {
        if (runs.count == MOST_RUNS)
            return (Runs){0};
        runs.lanes[runs.count] = same;
        runs.sums[runs.count++] = state->sums->rows + first[first_lane(same)];
    }
    return runs;
}

INLINE void add_light(const State *state, const Runs *runs, UInt first, size_t light, Spectrum L,
                      Mask lit) {
    for (size_t run = 0; run < runs->count; run++) {
        const Spectrum own = v_only(lit & runs->lanes[run], L);
        runs->sums[run][light] += sum_lanes4(own.x, own.y, own.z, ZERO);
    }
    if (runs->count == 0)
        scatter_add(state->sums->rows + light, first, L, lit);
}

static void light_first_vertices(const State *state, const Vertex *v, UInt place, UInt first) {
    const Dome *dome = state->stage->dome;
    const SharedVisibility *shared = state->shared;
    const Runs runs = runs_of(state, v, first);
    const Mask narrow = is_narrow(v);
    const UInt sharing = (UInt)(shared ? shares_visibility(shared, v, place) : NO_LANES);
    for (size_t word = 0; word * LIGHTS_PER_WORD < dome->lights; word++) {
        const Facing facing = facing_lights(dome, v, word);
        UInt open = facing.lights, known = splat_uint(0);
        if (shared) {
            open &= ~(sharing & word_of(shared, shared->shadowed, place, word));
            known = sharing & facing.above_horizon & word_of(shared, shared->lit, place, word);
        }
        const uint32_t to_trace = lights_of_any_lane(open & ~known);
        FOR_BITS (bit, lights_of_any_lane(open)) {
            const size_t light = word * LIGHTS_PER_WORD + bit;
            const Vector direction = v_splat(dome_direction(dome, light));
            Spectrum L = scattered(dome, v, narrow, direction);
            Mask lit = ((open & 1u << bit) != 0) & has_light(L);
            if (to_trace >> bit & 1) {
                const Mask doubtful = lit & ((known & 1u << bit) == 0);
                lit = (lit & ~doubtful) | reached(state, v, direction, doubtful, splat(1), &L);
            }
            add_light(state, &runs, first, light, L, lit);
        }
    }
}

static void light_later_vertices(const State *state, const Vertex *v, UInt first, Float u) {
    const Dome *dome = state->stage->dome;
    const Mask narrow = is_narrow(v);
    for (size_t word = 0; word * LIGHTS_PER_WORD < dome->lights; word++)
        FOR_BITS (bit, lights_of_any_lane(facing_lights(dome, v, word).lights)) {
            const size_t light = word * LIGHTS_PER_WORD + bit;
            const Vector direction = v_splat(dome_direction(dome, light));
            Spectrum L = scattered(dome, v, narrow, direction);
            Float boost;
            const Mask chosen = play_roulette(v, &L, &u, &boost),
                       lit = reached(state, v, direction, chosen, boost, &L);
            scatter_add(state->sums->rows + light, first, L, lit);
        }
}

/* A vertex finds soft lights in two ways, which multiple importance sampling weighs: it samples
 * each of the dome's flat triangles uniformly, and its own bounce may leave for the sky. Either
 * direction serves the three lights whose hats cover it. */
INLINE Float density_in(Corners triangle, Float distance) {
    return 2 * distance * distance * distance / determinant(triangle);
}

/* One sample of every pixel takes the same directions, so that soft shadows have no grain. */
static void light_softly(const State *state, const Vertex *v, UInt first, Float u) {
    const Dome *dome = state->stage->dome;
    const UInt sample = gather_uints(state->wave->sample, v->paths->slot);
    for (size_t t = 0; t < dome->triangle_count; t++) {
        Sampler sampler =
            sampler_at(splat_uint(pixel_seed(state->stage->sampling.seed, STREAM_DOME, t)), sample);
        const Point2 at = triangle_point(next_2d(&sampler));
        const Float hats[] = {1 - at.x - at.y, at.x, at.y};
        const Corners corners = corners_of(dome, t);
        const Vector p = v_add_scaled(
            v_add_scaled(v_scale(v_splat(corners.a), hats[0]), v_splat(corners.b), hats[1]),
            v_splat(corners.c), hats[2]);
        const Vector direction = v_normalize(p);
        const Float density = density_in(corners, v_length(p));
        const Scattering scattering = vertex_eval(v, direction);
        Spectrum L = v_scale(v_mul(v->paths->beta, scattering.value),
                             power_heuristic(density, scattering.pdf));
        Float boost;
        const Mask chosen = play_roulette(v, &L, &u, &boost),
                   lit = unshadowed(v, direction, chosen, &L);
        FOR_LANES (k, lit)
            for (size_t corner = 0; corner < 3; corner++)
                state->sums->rows[first[k] + dome->triangles[3 * t + corner]] +=
                    v_lane(&L, k) * (hats[corner][k] / density[k]);
    }
}

static void on_bounce(void *own_state, Vertex *v, const Bounce *bounce) {
    const State *state = own_state;
    const UInt pixels = pixels_in_region(state, places_of(state, v->paths));
    const Stage *stage = state->stage;
    Float *tail = &v->paths->payload[TAIL];
    const Mask bends = stage->soft ? NO_LANES : *tail != FROM_MEDIUM;
    layers_note_bounce(v, bounce, bends, state->sums->guides, &pixels);

    const Mask spreads = bounce->f < INFINITY;
    const Mask goes_on =
        ((*tail == AS_SHADOW_RAYS_GO) | (*tail == FROM_NARROW)) & refracts_in_glass(v, bounce);
    const Float after_spread =
        v->flags & QUEUE_MEDIUM ? splat(FROM_MEDIUM)
                                : where(is_narrow(v), splat(FROM_NARROW), splat(AS_SHADOW_RAYS_GO));
    v->paths->payload[RAYS_SHARE] =
        where(spreads, left_to_rays(stage->dome, bounce->pdf), v->paths->payload[RAYS_SHARE]);
    *tail = where(spreads, after_spread, where(goes_on, *tail, splat(MIRRORS)));

    /* A path's last ray is traced only if it may meet a light. */
    if (!stage->soft && v->depth + 1 >= stage->sampling.max_depth)
        v->active &= bounce->enters | (*tail == MIRRORS) | (*tail == FROM_NARROW);
}

/* No path can meet a light that has no size. So mirrors, glass and narrow lobes show them as soft
 * ones. */
static void meet_soft_lights(void *own_state, const Paths *paths, Mask escaped, int32_t depth) {
    const State *state = own_state;
    const Dome *dome = state->stage->dome;
    const Float tail = paths->payload[TAIL];
    const UInt layer = layers_met(paths), first = rows_of(state, places_of(state, paths), layer);
    const Float share =
        where(tail == FROM_NARROW, paths->payload[RAYS_SHARE], only(tail == MIRRORS, splat(1)));
    if (!state->stage->soft)
        escaped &= share > 0;
    if (!state->tile)
        escaped &= layer != LAYER_DIRECT;
    FOR_LANES (k, depth > 1 ? escaped : NO_LANES) {
        int32_t t = 0;
        Vec3 hats;
        if (!dome_locate(dome, v_lane(&paths->ray.direction, k), &t, &hats))
            continue;
        const Corners corners = corners_of(dome, (size_t)t);
        const float density = density_in(corners, splat(length(point_between(corners, hats))))[0];
        const Rgb L = v_lane(&paths->beta, k) *
                      (state->stage->soft ? 1 / (1 + square(density / paths->pdf[k])) : share[k]);
        Rgb *sums = state->sums->rows + first[k];
        for (int corner = 0; corner < 3; corner++) {
            const size_t light = (size_t)dome->triangles[3 * t + corner];
            sums[light] += L * (hats[corner] / light_strength(state->stage, light));
        }
    }
}

static void light_vertices(State *state, Vertex *v, UInt place) {
    const Float u = v->is_first ? ZERO : next_1d(&v->paths->sampler);
    const UInt layer = layers_at(v), first = rows_of(state, place, layer);
    const Mask active = v->active;
    if (!state->tile)
        v->active &= layer != LAYER_DIRECT;
    const bool in_cells = v->depth == 1 && v->flags & QUEUE_EXIT;
    if (in_cells && (!state->stage->soft || state->sums->base_rows))
        state->ok = state->ok && gather_exits(state->ctx, state->exits, v, place);
    if (any(v->active)) {
        if (state->stage->soft)
            light_softly(state, v, first, u);
        else if (v->is_first)
            light_first_vertices(state, v, place, first);
        else if (!in_cells)
            light_later_vertices(state, v, first, u);
    }
    v->active = active;
}

static void on_vertex(void *own_state, Vertex *v) {
    State *state = own_state;
    const UInt place = places_of(state, v->paths), pixels = pixels_in_region(state, place);
    if (v->is_first && state->tile)
        FOR_LANES (k, v->active)
            state->tile->alpha[place[k]]++, state->tile->ground[place[k]] += is_ground(v) ? 1 : 0;
    if (v->depth >= state->stage->sampling.max_depth || !(v->flags & BSDF_CONTINUOUS))
        return;
    layers_note_vertex(v, state->sums->guides, &pixels);
    light_vertices(state, v, place);

    Float *first_albedo = &v->paths->payload[FIRST_ALBEDO];
    if (any(*first_albedo == 0)) {
        const BsdfSummary summary = bsdf_summary(v->bsdf, v->wo);
        *first_albedo += only(summary.continuous & (*first_albedo == 0),
                              v_largest(v_mul(v->paths->beta, summary.albedo)));
    }
}

static bool light_exits(const State *state) {
    SCOPED(exit_cells_free) ExitCells cells = {0};
    return state->ok && finish_exit_cells(state->ctx, state->exits, &cells) &&
           add_exit_rows(state->ctx, state->stage, state->window, &cells, state->sums);
}

static bool feed_pixel(Context *ctx, State *state, Wavefront *wave, uint32_t x, uint32_t y,
                       uint32_t first, uint32_t end) {
    const size_t pixel =
        (size_t)(state->window.y + y) * state->stage->camera.size.width + state->window.x + x;
    for (; first < end; first += WAVEFRONT_PATHS) {
        const uint32_t before = wave->count;
        wavefront_feed(wave, pixel, first, (uint32_t)min_size(first + WAVEFRONT_PATHS, end),
                       state->place, y * TILE_SIDE + x);
        if ((wave->count <= before && !keep_going(ctx)) ||
            (is_nearly_full(state->exits) && !light_exits(state)))
            return false;
    }
    return true;
}

bool trace_stage_paths(Context *ctx, const Stage *stage, Window window, const StageSums *sums,
                       Tile *tile) {
    const Sampling *sampling = &stage->sampling;
    const unsigned flags = stage->world->bsdf_flags;
    const bool meets_lights =
        stage->soft || flags & (BSDF_PEAKED | BSDF_GLASS | BSDF_SEE_THROUGH | BSDF_MIRRORS);
    const int32_t vertices = sampling->max_depth - !meets_lights;
    const float coarseness = min_f(8 / cbrtf((float)sampling->spp), 2); /* It is 2 at 64 paths. */
    SCOPED(exit_gathering_free) ExitGathering exits = {&stage->camera, sampling->spp, coarseness};
    State state = {stage,      .window = window, .tile = tile, .sums = sums,
                   .ctx = ctx, .exits = &exits,  .ok = true};
    SCOPED_MEMORY Wavefront *wave = wavefront_new(
        ctx, (PathJob){stage->world, &stage->camera, .seed = sampling->seed,
                       .stream = STREAM_CAMERA, .max_vertices = vertices > 1 ? vertices : 1,
                       .state = &state, .on_vertex = on_vertex, .on_bounce = on_bounce,
                       .on_escape = meets_lights ? meet_soft_lights : NULL, .pass = stage->pass});
    const bool shares =
        !stage->soft && sampling->spp >= FEWEST_PATHS_TO_SHARE && sampling->max_depth > 1 && tile;
    SCOPED_MEMORY SharedVisibility *shared = shares ? share_visibility(ctx, stage, window) : NULL;
    if (!wave || (shares && !shared))
        return false;
    state.wave = wave, state.shared = shared;

    /* Neighbouring lanes should have parallel shadow rays. Under soft lights, one sample has. */
    const uint32_t at_once = stage->soft ? 1 : sampling->spp;
    for (uint32_t first = 0; first < sampling->spp; first += at_once)
        for (uint32_t y = 0; y < window.height; y++)
            for (uint32_t x = 0; x < window.width; x++)
                if (!feed_pixel(ctx, &state, wave, x, y, first, first + at_once))
                    return false;
    wavefront_trace(wave);
    return light_exits(&state);
}
