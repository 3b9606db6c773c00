#include "integrator/shared_visibility.h"

enum { CORNERS_SIDE = TILE_SIDE + 1, CORNERS = CORNERS_SIDE * CORNERS_SIDE };
enum { PATHS_PER_CHECK = 16, RAGGED_RADIUS = 2, BLOCK = 4 };

/* Corners that lie more pixel widths apart than this are not on one surface. */
static const float WIDEST = 8;

typedef struct {
    const Stage *stage;
    SharedVisibility *shared;
    uint32_t place[WAVEFRONT_PATHS + LANES]; /* Each slot's corner, or pixel. */
    Vec3 corners[CORNERS];                   /* Each one's position, and a pixel's width there. */
    uint32_t *lit, *shadowed;                /* [corner][word] */
    uint32_t *wrong;                         /* [pixel][word] */
} State;

INLINE UInt places(const State *state, const Vertex *v) {
    return gather_uints(state->place, v->paths->slot);
}

/* Of the lights in one word that a lane asks for, those that reach it. */
static UInt trace_word(const Stage *stage, const Vertex *v, size_t word, UInt asked) {
    UInt lit = splat_uint(0);
    for (uint32_t bit = 0; bit < LIGHTS_PER_WORD; bit++) {
        const Mask lanes = (asked & 1u << bit) != 0;
        if (!any(lanes))
            continue;
        const Vec3 direction = dome_direction(stage->dome, word * LIGHTS_PER_WORD + bit);
        const Rays rays = spawn_ray(&v->surface, v_splat(direction));
        lit |= (UInt)rays_unoccluded(stage->world, &rays, lanes, COHERENT) & 1u << bit;
    }
    return lit;
}

/* The lights of one word that the lanes face. `above` receives those above their horizons. */
static UInt facing_word(const Dome *dome, const Vertex *v, size_t word, UInt *above) {
    UInt facing = splat_uint(0);
    *above = facing;
    for (uint32_t bit = 0; bit < min_size(LIGHTS_PER_WORD, dome->lights - word * LIGHTS_PER_WORD);
         bit++) {
        const Vector direction = v_splat(dome_direction(dome, word * LIGHTS_PER_WORD + bit));
        facing |= (UInt)faces(v, direction) & 1u << bit;
        *above |= (UInt)is_above_horizon(v, direction) & 1u << bit;
    }
    return facing;
}

static void trace_corners(void *own_state, Vertex *v) {
    State *state = own_state;
    const size_t words = state->shared->words;
    const UInt corner = places(state, v);
    if (!(v->flags & BSDF_CONTINUOUS))
        return;
    FOR_LANES (k, v->active) {
        state->corners[corner[k]] = v_lane(&v->surface.position, k);
        state->corners[corner[k]][3] = v->paths->hit.distance[k] * state->stage->camera.pitch;
    }
    for (size_t word = 0; word < words; word++) {
        UInt above;
        const UInt facing = facing_word(state->stage->dome, v, word, &above);
        const UInt lit = trace_word(state->stage, v, word, facing);
        FOR_LANES (k, v->active) {
            state->lit[corner[k] * words + word] = lit[k] & above[k];
            state->shadowed[corner[k] * words + word] = facing[k] & ~lit[k];
        }
    }
}

static void check_pixels(void *own_state, Vertex *v) {
    State *state = own_state;
    const SharedVisibility *shared = state->shared;
    const UInt pixel = places(state, v);
    v->active = v->flags & BSDF_CONTINUOUS ? shares_visibility(shared, v, pixel) : NO_LANES;
    for (size_t word = 0; word < shared->words && any(v->active); word++) {
        const UInt expected = word_of(shared, shared->lit, pixel, word);
        UInt above;
        const UInt facing = facing_word(state->stage->dome, v, word, &above);
        const UInt asked =
            facing & ((expected & above) | word_of(shared, shared->shadowed, pixel, word));
        const UInt wrong = asked & (trace_word(state->stage, v, word, asked) ^ expected);
        FOR_LANES (k, wrong != 0)
            state->wrong[pixel[k] * shared->words + word] |= wrong[k];
    }
}

static void combine_corners(const State *state, size_t x, size_t y) {
    SharedVisibility *shared = state->shared;
    const size_t pixel = y * TILE_SIDE + x, first = y * CORNERS_SIDE + x, words = shared->words;
    const size_t four[] = {first, first + 1, first + CORNERS_SIDE, first + CORNERS_SIDE + 1};
    Vec3 centre = BLACK;
    for (size_t k = 0; k < 4; k++)
        centre += state->corners[four[k]] / 4;
    float radius2 = 0;
    for (size_t k = 0; k < 4; k++)
        radius2 =
            max_f(dot(state->corners[four[k]] - centre, state->corners[four[k]] - centre), radius2);
    centre[3] = radius2 < square(WIDEST / 2 * centre[3]) ? 1.1f * radius2 : 0;
    shared->spheres[pixel] = centre;
    for (size_t word = 0; word < words; word++) {
        uint32_t lit = ~0u, shadowed = ~0u;
        for (size_t k = 0; k < 4; k++)
            lit &= state->lit[four[k] * words + word],
                shadowed &= state->shadowed[four[k] * words + word];
        shared->lit[pixel * words + word] = lit, shared->shadowed[pixel * words + word] = shadowed;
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

/* `count` paths from each pixel of a window, in strips that keep a packet's rays close together. */
static bool trace_window(Context *ctx, State *state, PathJob job, Window window, uint32_t side,
                         uint32_t count) {
    job.world = state->stage->world, job.max_vertices = 1, job.state = state;
    job.seed = state->stage->sampling.seed, job.stream = STREAM_GBUFFER;
    SCOPED_MEMORY Wavefront *wave = wavefront_new(ctx, job);
    if (!wave)
        return false;
    for (uint32_t top = 0; top < window.height; top += BLOCK)
        for (uint32_t x = 0; x < window.width; x++)
            for (uint32_t y = top; y < min_size(top + BLOCK, window.height); y++)
                wavefront_feed(wave, (size_t)(window.y + y) * job.device->size.width + window.x + x,
                               0, count, state->place, y * side + x);
    wavefront_trace(wave);
    return true;
}

SharedVisibility *share_visibility(Context *ctx, const Stage *stage, Window window) {
    const size_t words = divide_up(stage->dome->lights, LIGHTS_PER_WORD), set_bytes = 4 * words;
    SCOPED_MEMORY SharedVisibility *shared =
        allocate(ctx, sizeof(SharedVisibility) + set_bytes * 2 * TILE_PIXELS, 1);
    SCOPED_MEMORY State *state =
        allocate(ctx, sizeof(State) + set_bytes * (2 * CORNERS + TILE_PIXELS), 1);
    if (!shared || !state)
        return NULL;
    shared->words = words;
    shared->lit = (uint32_t *)(shared + 1), shared->shadowed = shared->lit + TILE_PIXELS * words;
    state->stage = stage, state->shared = shared;
    state->lit = (uint32_t *)(state + 1), state->shadowed = state->lit + CORNERS * words;
    state->wrong = state->shadowed + CORNERS * words;

    Pinhole wider = stage->camera;
    wider.size.width++, wider.size.height++;
    if (!trace_window(ctx, state,
                      (PathJob){.device = &wider, .from_corners = true, .on_vertex = trace_corners},
                      (Window){window.x, window.y, window.width + 1, window.height + 1},
                      CORNERS_SIDE, 1))
        return NULL;
    for (size_t pixel = 0; pixel < TILE_PIXELS; pixel++)
        combine_corners(state, pixel % TILE_SIDE, pixel / TILE_SIDE);
    if (!trace_window(ctx, state, (PathJob){.device = &stage->camera, .on_vertex = check_pixels},
                      window, TILE_SIDE, (uint32_t)divide_up(stage->sampling.spp, PATHS_PER_CHECK)))
        return NULL;
    for (size_t word = 0; word < words; word++)
        heed_checks(state, word);
    return TAKE(shared);
}
