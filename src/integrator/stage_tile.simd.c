#include "integrator/stage_tile.h"

#include "bsdf/warp.h"
#include "integrator/wavefront.h"

typedef struct {
    const Stage *stage;
    const Wavefront *wave;
    Tile *tile;
    Rgb *sums;                               /* [pixel of the tile][light] */
    uint32_t place[WAVEFRONT_PATHS + LANES]; /* Each slot's pixel in the tile. */
} State;

static const float DIM = 0.1f;

/* Past the first vertex, dim light gets its shadow ray by chance. `u` steps on to the next light's
 * number, so that a vertex's rays spread over the dome. */
INLINE Mask play_roulette(const Vertex *v, Spectrum *L, Float *u) {
    const Float chance = at_most(v_largest(*L) / DIM, 1);
    if (v->depth == 1)
        return v->active & (chance > 0);
    const Float next = *u + only(chance > 0, chance);
    const Mask chosen = v->active & (next >= 1);
    *u = where(next >= 1, next - 1, next);
    *L = v_scale(*L, 1 / chance);
    return chosen;
}

INLINE Mask unshadowed(const State *state, const Vertex *v, Vector direction, Mask lanes) {
    const Rays rays = spawn_ray(&v->surface, direction);
    return rays_unoccluded(state->stage->world, &rays, lanes, INCOHERENT);
}

/* `first` is where each lane's pixel has its sums. */
INLINE void add_light(const State *state, UInt first, bool one_pixel, size_t light, Spectrum L,
                      Mask lanes) {
    if (one_pixel)
        state->sums[first[0] + light] +=
            sum_lanes4(only(lanes, L.x), only(lanes, L.y), only(lanes, L.z), ZERO);
    else
        scatter_add(state->sums + light, first, L, lanes);
}

static void light_by_points(const State *state, const Vertex *v, UInt first, Float u) {
    const Dome *dome = state->stage->dome;
    const bool one_pixel = !any(first != first[0]);
    for (size_t light = 0; light < dome->lights; light++) {
        const Vector direction = v_splat(dome_direction(dome, light));
        if (!(v->flags & BSDF_TRANSMITS) && !any(v_dot(direction, v->frame.n) * v->wo.z > 0))
            continue;
        Spectrum L = v_mul(v->paths->beta, vertex_eval(v, direction).value);
        const Mask traced = play_roulette(v, &L, &u);
        if (any(traced))
            add_light(state, first, one_pixel, light, L, unshadowed(state, v, direction, traced));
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
    const UInt sample = (UInt)gather((const float *)state->wave->sample, (Int)v->paths->slot);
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
        const Mask lit = unshadowed(state, v, direction, play_roulette(v, &L, &u));
        FOR_LANES (k, lit)
            for (size_t corner = 0; corner < 3; corner++)
                state->sums[first[k] + dome->triangles[3 * t + corner]] +=
                    v_lane(&L, k) * (hats[corner][k] / density[k]);
    }
}

static void meet_soft_lights(void *own_state, const Paths *paths, Mask escaped, int32_t depth) {
    const State *state = own_state;
    const Dome *dome = state->stage->dome;
    FOR_LANES (k, depth > 1 ? escaped : NO_LANES) {
        int32_t t = 0;
        Vec3 hats;
        if (!dome_locate(dome, v_lane(&paths->ray.direction, k), &t, &hats))
            continue;
        const Corners corners = corners_of(dome, (size_t)t);
        const float density = density_in(corners, splat(length(point_between(corners, hats))))[0];
        const Rgb L = v_lane(&paths->beta, k) / (1 + square(density / paths->pdf[k]));
        Rgb *sums = state->sums + (size_t)state->place[paths->slot[k]] * dome->lights;
        for (int corner = 0; corner < 3; corner++)
            sums[dome->triangles[3 * t + corner]] += L * hats[corner];
    }
}

static void on_vertex(void *own_state, Vertex *v) {
    const State *state = own_state;
    const Stage *stage = state->stage;
    const UInt place = (UInt)gather((const float *)state->place, (Int)v->paths->slot);
    if (v->depth == 1)
        FOR_LANES (k, v->active)
            state->tile->alpha[place[k]]++;
    if (v->depth >= stage->sampling.max_depth || !(v->flags & BSDF_CONTINUOUS))
        return;
    const Float u = v->depth > 1 ? next_1d(&v->paths->sampler) : ZERO;
    (stage->soft ? light_softly : light_by_points)(state, v, place * stage->dome->lights, u);
}

static void add_paths(State *state, Wavefront *wave, uint32_t place, uint32_t first, uint32_t end) {
    const Window window = state->tile->window;
    const size_t pixel = (size_t)(window.y + place / TILE_SIDE) * state->stage->camera.size.width +
                         window.x + place % TILE_SIDE;
    while (first < end) {
        uint32_t slot = wave->count;
        first += wavefront_add(wave, pixel, first, end - first);
        while (slot < wave->count)
            state->place[slot++] = place;
        if (wave->count == WAVEFRONT_PATHS)
            wavefront_trace(wave), wave->count = 0;
    }
}

/* Light i has irradiance Omega_i, or radiance b_i, so that all together are a white dome. */
static void fill_tile(const State *state) {
    const Stage *stage = state->stage;
    const size_t lights = stage->dome->lights;
    for (size_t at = 0; at < TILE_PIXELS; at++)
        state->tile->alpha[at] /= (float)stage->sampling.spp;
    for (size_t at = 0; at < TILE_PIXELS; at += LANES)
        for (size_t light = 0; light < lights; light++) {
            const float gain =
                (float)((stage->soft ? 1 : stage->dome->solid_angles[light]) / stage->sampling.spp);
            const Float4 sum = gather4((const float *)(state->sums + at * lights + light),
                                       lane_numbers() * (uint32_t)(4 * lights));
            float *plane = state->tile->basis + light * TILE_VALUES + at;
            store_floats(plane, gain * sum.x);
            store_floats(plane + TILE_PIXELS, gain * sum.y);
            store_floats(plane + 2 * (size_t)TILE_PIXELS, gain * sum.z);
        }
}

bool PER_ISA(trace_stage_tile)(Context *ctx, const void *source, Tile *tile) {
    const Stage *stage = source;
    const Sampling *sampling = &stage->sampling;
    const int32_t vertices = sampling->max_depth - !stage->soft;
    SCOPED_MEMORY Rgb *sums = allocate(ctx, (size_t)TILE_PIXELS * stage->dome->lights, sizeof(Rgb));
    State state = {stage, .tile = tile, .sums = sums};
    SCOPED_MEMORY Wavefront *wave = wavefront_new(
        ctx,
        (PathJob){stage->world, &stage->camera, .seed = sampling->seed, .stream = STREAM_CAMERA,
                  .max_vertices = vertices > 1 ? vertices : 1, .state = &state,
                  .on_vertex = on_vertex, .on_escape = stage->soft ? meet_soft_lights : NULL});
    if (!sums || !wave)
        return false;
    state.wave = wave;

    /* Neighbouring lanes should have parallel shadow rays. Under soft lights, one sample has. */
    const uint32_t at_once = stage->soft ? 1 : sampling->spp;
    for (uint32_t first = 0; first < sampling->spp; first += at_once)
        for (uint32_t y = 0; y < tile->window.height; y++)
            for (uint32_t x = 0; x < tile->window.width; x++)
                add_paths(&state, wave, y * TILE_SIDE + x, first, first + at_once);
    wavefront_trace(wave);
    fill_tile(&state);
    return true;
}
