#include "trace/stage/first_hits.h"

#include "trace/path/layers.h"
#include "trace/path/medium.h"
#include "trace/path/wavefront.h"
#include "trace/stage/first_hits_packet.h"

typedef struct {
    Context *ctx;
    const FirstHitsJob *job;
    FirstHits *hits;
    PixelKind kind; /* Of the pixels that are being traced. */
    bool ok;
    PacketHeader header; /* Of the packet that is being filled. */
    Paths filling;
    uint32_t labels[WAVEFRONT_PATHS + LANES];
    Guide guides[TILE_PIXELS];
} State;

static void store_packet(State *state) {
    if (state->header.count == 0)
        return;
    uint32_t words[MOST_PACKET_WORDS];
    paths_pad(&state->filling, first_lanes(state->header.count));
    const size_t count = packet_write(state->header, &state->filling, words);
    state->ok &= LIST_APPEND(state->ctx, &state->hits->vertices[state->kind], words, count);
    state->header.count = 0;
}

static void keep_vertices(State *state, const Vertex *v, UInt labels) {
    const PacketHeader header = {v->flags & QUEUE_MEDIUM ? medium_queue(v->world)
                                                         : v->bsdf->material->index,
                                 v->depth, (v->flags & QUEUE_EXIT) != 0};
    if (memcmp(&header, &state->header, offsetof(PacketHeader, count)) != 0) {
        store_packet(state);
        state->header = header;
    }
    const Paths *all = v->paths;
    const Paths paths = {all->beta, .slot = labels, .medium = all->medium, .hit = all->hit,
                         .ray = all->ray};
    const bool whole = state->header.count == 0 && !any(~v->active);
    if (whole)
        state->filling = paths, state->header.count = LANES, store_packet(state);
    FOR_LANES (k, whole ? NO_LANES : v->active) {
        copy_lane(&state->filling, state->header.count++, &paths, k, PATH_WORDS);
        if (state->header.count == LANES)
            store_packet(state);
    }
}

/* A lobe narrows towards grazing angles. Skin's rim is left to T, or it would part from the
 * pixels that its subsurface light is filtered with. */
static Mask is_glossy(const State *state, const Vertex *v) {
    const Float cosine = v->flags & BSDF_WALKS ? splat(1) : lanes_abs(v->wo.z);
    const Float alpha = bsdf_summary(v->bsdf, v->wo).alpha;
    return (alpha < 1) & (sqr(alpha) * cosine < state->job->narrowest);
}

static void on_vertex(void *own_state, Vertex *v) {
    State *state = own_state;
    const UInt labels = gather_uints(state->labels, v->paths->slot),
               place = labels % SLOTS_PER_PATH;
    if (state->kind == PIXEL_PLAIN && v->flags & BSDF_PEAKED)
        FOR_LANES (k, v->active & is_glossy(state, v))
            state->hits->kinds[place[k]] = PIXEL_GLOSSY;
    v->active &= v->depth < state->job->max_depth ? is_direct(v->paths) : NO_LANES;
    if (!(v->flags & BSDF_CONTINUOUS) || !any(v->active))
        return;
    if (v->world->bsdf_flags & BSDF_WALKS)
        layers_note_vertex(v, state->guides, &place);
    keep_vertices(state, v, labels);
}

/* A ray that the lights leave nothing to need not be traced. */
static void on_bounce(void *own_state, Vertex *v, const Bounce *bounce) {
    State *state = own_state;
    const UInt place = gather_uints(state->labels, v->paths->slot) % SLOTS_PER_PATH;
    layers_note_bounce(v, bounce, state->job->bends, state->guides, &place);
    v->active &= bounce->enters | (bounce->pdf > LIGHTS_SUFFICE / WIDEST_SPACING);
}

static void on_escape(void *own_state, const Paths *paths, Mask escaped, int32_t depth) {
    State *state = own_state;
    FOR_LANES (k, depth > 1 ? escaped : NO_LANES) {
        Escape escape = {.pdf = paths->pdf[k],
                         .place = (uint16_t)(state->labels[paths->slot[k]] % SLOTS_PER_PATH)};
        store3(escape.direction, v_lane(&paths->ray.direction, k));
        store3(escape.beta, v_lane(&paths->beta, k));
        state->ok &= LIST_PUSH(state->ctx, &state->hits->escapes, escape);
    }
}

/* Every other bit of a number under 256. */
static uint32_t even_bits(uint32_t n) {
    return (n & 1) | (n >> 1 & 2) | (n >> 2 & 4) | (n >> 3 & 8);
}

/* A packet has the same path of neighbouring pixels, in Morton order, and so takes one light. */
static bool trace_pixels(State *state, Window window, PixelKind kind) {
    const FirstHitsJob *job = state->job;
    SCOPED_MEMORY Wavefront *wave = wavefront_new(
        state->ctx, (PathJob){job->world, &job->camera, .seed = job->seed, .stream = STREAM_CAMERA,
                              .max_vertices = kind == PIXEL_GLOSSY ? job->max_depth : 1,
                              .state = state, .on_vertex = on_vertex, .on_bounce = on_bounce,
                              .on_escape = on_escape, .pass = job->pass});
    if (!wave)
        return false;
    uint32_t places[TILE_PIXELS], count = 0;
    for (uint32_t n = 0; n < TILE_PIXELS; n++) {
        const uint32_t x = even_bits(n), y = even_bits(n >> 1), place = y * TILE_SIDE + x;
        if (x < window.width && y < window.height && state->hits->kinds[place] == kind)
            places[count++] = place, state->guides[place] = (Guide){0};
    }
    state->kind = kind;
    for (uint32_t path = 0; path < job->paths[kind]; path++)
        for (const uint32_t *place = places; place < places + count; place++)
            wavefront_feed(wave,
                           (size_t)(window.y + *place / TILE_SIDE) * job->camera.size.width +
                               window.x + *place % TILE_SIDE,
                           path, path + 1, state->labels, path * SLOTS_PER_PATH + *place);
    wavefront_trace(wave);
    store_packet(state);
    return state->ok;
}

static bool keep_guides(State *state) {
    const FirstHitsJob *job = state->job;
    bool needed = false;
    for (size_t i = 0; i < TILE_PIXELS; i++) {
        guide_finish(&state->guides[i], job->camera.position, job->camera.pitch,
                     job->paths[state->hits->kinds[i] == PIXEL_GLOSSY]);
        needed |= !is_black(state->guides[i].entering);
    }
    if (needed && (state->hits->guides = allocate(state->ctx, 1, sizeof state->guides)))
        memcpy(state->hits->guides, state->guides, sizeof state->guides);
    return !needed || state->hits->guides;
}

#define TRIM(ctx, list)                                                                            \
    (!(list)->items ||                                                                             \
     reallocate(ctx, &(list)->items, (list)->capacity = (list)->count, sizeof *(list)->items))

bool PER_ISA(trace_first_hits)(Context *ctx, const FirstHitsJob *job, Window window,
                               FirstHits *hits) {
    State state = {ctx, job, hits, .ok = true};
    if (!trace_pixels(&state, window, PIXEL_PLAIN))
        return false;
    for (size_t i = 0; i < TILE_PIXELS; i++)
        hits->glossy_count += hits->kinds[i] == PIXEL_GLOSSY;
    if (hits->glossy_count == TILE_PIXELS)
        release_memory(&hits->vertices[PIXEL_PLAIN].items),
            hits->vertices[PIXEL_PLAIN].count = 0, hits->vertices[PIXEL_PLAIN].capacity = 0;
    return (hits->glossy_count == 0 || trace_pixels(&state, window, PIXEL_GLOSSY)) &&
           keep_guides(&state) && TRIM(ctx, &hits->vertices[PIXEL_PLAIN]) &&
           TRIM(ctx, &hits->vertices[PIXEL_GLOSSY]) && TRIM(ctx, &hits->escapes);
}
