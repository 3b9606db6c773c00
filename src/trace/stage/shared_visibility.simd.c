#include "trace/stage/shared_visibility.h"

#include "trace/path/segment.h"

enum { CORNERS_SIDE = TILE_SIDE + 1, CORNERS = CORNERS_SIDE * CORNERS_SIDE };
enum { PATHS_PER_CHECK = 16, MOST_CHECKS = 64, RAGGED_RADIUS = 2, STRIP = 4 };

/* Corners that lie more pixel widths apart than this are not on one surface. */
static const float WIDEST = 8;

/* Each pixel has a scout at its top left corner, and then its checks. One more row and column have
 * corners only. */
typedef struct {
    const Stage *stage;
    const Wavefront *wave;
    SharedVisibility *shared;
    uint32_t per_pixel;
    uint32_t place[WAVEFRONT_PATHS + LANES]; /* The first scout of each slot's pixel. */
    Vec3 *points;                            /* Each scout's position, and a pixel's width there. */
    uint32_t *lit, *shadowed;                /* [scout][word] */
    uint32_t *wrong;                         /* [pixel][word] */
} State;

static void trace_scouts(void *own_state, Vertex *v) {
    const State *state = own_state;
    const Stage *stage = state->stage;
    const size_t words = state->shared->words;
    const UInt scout = gather_uints(state->place, v->paths->slot) +
                       gather_uints(state->wave->sample, v->paths->slot);
    if (!(v->flags & BSDF_CONTINUOUS) || v->flags & QUEUE_MEDIUM)
        return;
    FOR_LANES (k, v->active) {
        state->points[scout[k]] = v_lane(&v->surface.position, k);
        state->points[scout[k]][3] = pixel_width(&stage->camera, v->paths->hit.distance)[k];
    }
    for (size_t word = 0; word < words; word++) {
        const Facing facing = facing_lights(stage->dome, v, word);
        UInt clear = splat_uint(0), dimmed = splat_uint(0); /* That is both lit and shadowed. */
        FOR_BITS (bit, lights_of_any_lane(facing.lights)) {
            const Vec3 direction = dome_direction(stage->dome, word * LIGHTS_PER_WORD + bit);
            const Rays rays = spawn_ray(&v->surface, v_splat(direction));
            const Mask lanes = (facing.lights & 1u << bit) != 0;
            const Mask open = rays_unoccluded(stage->world, &rays, lanes, COHERENT);
            clear |= (UInt)open & 1u << bit;
            if (stage->world->bsdf_flags & (BSDF_SEE_THROUGH | BSDF_GLASS) && any(lanes & ~open))
                dimmed |= (UInt)meets_clear_surface(stage->world, &rays, lanes & ~open) & 1u << bit;
        }
        FOR_LANES (k, v->active) {
            state->lit[scout[k] * words + word] = (clear[k] & facing.above_horizon[k]) | dimmed[k];
            state->shadowed[scout[k] * words + word] = facing.lights[k] & ~clear[k];
        }
    }
    v->active = NO_LANES;
}

/* The scouts go in strips, which keep a packet's rays close together. */
static bool trace_window(Context *ctx, State *state, Window window) {
    Pinhole wider = state->stage->camera;
    wider.size.width++, wider.size.height++;
    SCOPED_MEMORY Wavefront *wave = wavefront_new(
        ctx, (PathJob){state->stage->world, &wider, .seed = state->stage->sampling.seed,
                       .stream = STREAM_GBUFFER, .max_vertices = 1, .state = state,
                       .on_vertex = trace_scouts, .first_from_corner = true});
    if (!wave)
        return false;
    state->wave = wave;
    for (uint32_t top = 0; top <= window.height; top += STRIP)
        for (uint32_t x = 0; x <= window.width; x++)
            for (uint32_t y = top; y < top + STRIP && y <= window.height; y++)
                wavefront_feed(wave, (size_t)(window.y + y) * wider.size.width + window.x + x, 0,
                               x < window.width && y < window.height ? state->per_pixel : 1,
                               state->place, (y * CORNERS_SIDE + x) * state->per_pixel);
    wavefront_trace(wave);
    return true;
}

static float distance2(Vec3 a, Vec3 b) { return dot(a - b, a - b); }

/* Finds what a pixel's corners agree on, and where its checks contradict that. */
static void combine_scouts(const State *state, size_t pixel) {
    SharedVisibility *shared = state->shared;
    const size_t step = state->per_pixel, words = shared->words;
    const size_t first = (pixel / TILE_SIDE * CORNERS_SIDE + pixel % TILE_SIDE) * step;
    const size_t corners[] = {first, first + step, first + CORNERS_SIDE * step,
                              first + (CORNERS_SIDE + 1) * step};
    Vec3 centre = BLACK;
    for (size_t k = 0; k < 4; k++)
        centre += state->points[corners[k]] / 4;
    float radius2 = 0, pixel_width = INFINITY; /* 0 if a corner sees nothing. */
    for (size_t k = 0; k < 4; k++) {
        radius2 = max_f(distance2(state->points[corners[k]], centre), radius2);
        pixel_width = min_f(state->points[corners[k]][3], pixel_width);
    }
    centre[3] = radius2 < square(WIDEST / 2 * pixel_width) ? 1.1f * radius2 : 0;
    shared->spheres[pixel] = centre;

    for (size_t word = 0; word < words; word++) {
        /* A corner that faces away from a light has no say. */
        uint32_t some_lit = 0, some_shadowed = 0, wrong = 0;
        for (size_t k = 0; k < 4; k++) {
            some_lit |= state->lit[corners[k] * words + word];
            some_shadowed |= state->shadowed[corners[k] * words + word];
        }
        const uint32_t lit = some_lit & ~some_shadowed, shadowed = some_shadowed & ~some_lit;
        for (size_t check = first + 1; check < first + step; check++)
            if (distance2(state->points[check], centre) < centre[3])
                wrong |= (lit & state->shadowed[check * words + word]) |
                         (shadowed & state->lit[check * words + word]);
        shared->lit[pixel * words + word] = lit;
        shared->shadowed[pixel * words + word] = shadowed;
        state->wrong[pixel * words + word] = wrong;
    }
}

static Window around(size_t pixel, int radius) {
    const int x = (int)(pixel % TILE_SIDE), y = (int)(pixel / TILE_SIDE);
    const int left = clamp_i(x - radius, 0, x), top = clamp_i(y - radius, 0, y);
    return (Window){(uint32_t)left, (uint32_t)top,
                    (uint32_t)(clamp_i(x + radius, x, TILE_SIDE - 1) + 1 - left),
                    (uint32_t)(clamp_i(y + radius, y, TILE_SIDE - 1) + 1 - top)};
}

/* The lights that every pixel of a window shares. */
static uint32_t shared_by_all(const SharedVisibility *shared, Window window, size_t word) {
    uint32_t lights = ~0u;
    for (size_t y = window.y; y < window.y + window.height; y++)
        for (size_t x = window.x; x < window.x + window.width; x++) {
            const size_t at = (y * TILE_SIDE + x) * shared->words + word;
            lights &= shared->lit[at] | shared->shadowed[at];
        }
    return lights;
}

static void stop_sharing(const SharedVisibility *shared, Window window, size_t word,
                         uint32_t lights) {
    for (size_t y = window.y; lights && y < window.y + window.height; y++)
        for (size_t x = window.x; x < window.x + window.width; x++) {
            const size_t at = (y * TILE_SIDE + x) * shared->words + word;
            shared->lit[at] &= ~lights, shared->shadowed[at] &= ~lights;
        }
}

/* A check that fails beside a known edge has found its ragged part. One that fails far from any has
 * found a thin shadow, which may run anywhere in the tile. */
static void heed_checks(const State *state, size_t word) {
    const SharedVisibility *shared = state->shared;
    uint32_t thin = 0;
    for (size_t pixel = 0; pixel < TILE_PIXELS; pixel++)
        if (state->wrong[pixel * shared->words + word])
            thin |= state->wrong[pixel * shared->words + word] &
                    shared_by_all(shared, around(pixel, 1), word);
    stop_sharing(shared, (Window){0, 0, TILE_SIDE, TILE_SIDE}, word, thin);
    for (size_t pixel = 0; pixel < TILE_PIXELS; pixel++)
        stop_sharing(shared, around(pixel, RAGGED_RADIUS), word,
                     state->wrong[pixel * shared->words + word]);
}

SharedVisibility *share_visibility(Context *ctx, const Stage *stage, Window window) {
    const size_t words = divide_up(stage->dome->lights, LIGHTS_PER_WORD);
    const size_t checks = min_size(divide_up(stage->sampling.spp, PATHS_PER_CHECK), MOST_CHECKS);
    const size_t scouts = CORNERS * (1 + checks);
    SCOPED_MEMORY SharedVisibility *shared =
        allocate(ctx, sizeof(SharedVisibility) + sizeof(uint32_t[2][TILE_PIXELS]) * words, 1);
    SCOPED_MEMORY Vec3 *points = allocate(ctx, scouts, sizeof(Vec3));
    SCOPED_MEMORY uint32_t *sets =
        allocate(ctx, (2 * scouts + TILE_PIXELS) * words, sizeof(uint32_t));
    if (!shared || !points || !sets)
        return NULL;
    shared->words = words;
    shared->lit = (uint32_t *)(shared + 1), shared->shadowed = shared->lit + TILE_PIXELS * words;
    State state = {stage,
                   .shared = shared,
                   .per_pixel = (uint32_t)(1 + checks),
                   .points = points,
                   .lit = sets,
                   .shadowed = sets + scouts * words,
                   .wrong = sets + 2 * scouts * words};
    if (!trace_window(ctx, &state, window))
        return NULL;
    for (size_t pixel = 0; pixel < TILE_PIXELS; pixel++)
        combine_scouts(&state, pixel);
    for (size_t word = 0; word < words; word++)
        heed_checks(&state, word);
    return TAKE(shared);
}
