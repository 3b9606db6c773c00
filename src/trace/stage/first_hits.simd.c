#include "trace/stage/first_hits.h"

#include "trace/path/layers.h"
#include "trace/path/medium.h"
#include "trace/path/wavefront.h"
#include "trace/stage/exit_gathering.h"
#include "trace/stage/first_hits_packet.h"

typedef struct {
    Context *ctx;
    const FirstHitsJob *job;
    const KnownTile *tile;
    FirstHits *hits;
    PixelKind kind; /* Of the pixels that are being traced. */
    bool ok;
    PacketHeader header; /* Of the packet that is being filled. */
    Paths filling;
    uint32_t labels[WAVEFRONT_PATHS + LANES];
    uint32_t is_kept[TILE_PIXELS]; /* All ones, unless a pixel is traced only for its walks. */
    Guide *guides;                 /* NULL unless walks are followed. */
    bool is_reflected[TILE_PIXELS];
    ExitGathering exits;
} State;

static void state_free(State *state) {
    free(state->guides);
    exit_gathering_free(&state->exits);
}

INLINE Rgb known_value(const Half *planes, size_t place) {
    return (Rgb){half_to_float(planes[place]), half_to_float(planes[TILE_PIXELS + place]),
                 half_to_float(planes[2 * (size_t)TILE_PIXELS + place])};
}

static void store_packet(State *state) {
    if (state->header.count == 0)
        return;
    uint32_t words[MOST_PACKET_WORDS];
    paths_pad(&state->filling, first_lanes(state->header.count));
    const size_t count = packet_write(state->header, &state->filling, words);
    state->ok &= LIST_APPEND(state->ctx, &state->hits->vertices[state->kind], words, count);
    state->header.count = 0;
}

static void keep_vertices(State *state, const Vertex *v, UInt labels, Mask lanes) {
    const PacketHeader header = {v->flags & QUEUE_MEDIUM ? medium_queue(v->world)
                                                         : v->bsdf->material->index,
                                 v->depth, (v->flags & QUEUE_EXIT) != 0};
    if (memcmp(&header, &state->header, offsetof(PacketHeader, count)) != 0) {
        store_packet(state);
        state->header = header;
    }
    const Paths *all = v->paths;
    Paths paths = {all->beta, .slot = labels, .medium = all->medium, .hit = all->hit,
                   .ray = all->ray};
    FOR_LANES (k, state->kind == PIXEL_UNIFORM && state->tile->gains ? lanes : NO_LANES) {
        const Rgb gain = known_value(state->tile->gains, labels[k]);
        paths.beta.x[k] *= gain[0], paths.beta.y[k] *= gain[1], paths.beta.z[k] *= gain[2];
    }
    const bool whole = state->header.count == 0 && !any(~lanes);
    if (whole)
        state->filling = paths, state->header.count = LANES, store_packet(state);
    FOR_LANES (k, whole ? NO_LANES : lanes) {
        copy_lane(&state->filling, state->header.count++, &paths, k, PATH_WORDS);
        if (state->header.count == LANES)
            store_packet(state);
    }
}

/* A lobe narrows towards grazing angles. Skin's rim is left to T, or it would part from the
 * pixels that its subsurface light is filtered with. */
static Mask is_glossy(const State *state, const Vertex *v) {
    const Float cosine =
        v->flags & BSDF_WALKS ? splat(1) : at_least(lanes_abs(v->wo.z), state->job->least_cosine);
    const Float alpha = bsdf_summary(v->bsdf, v->wo).alpha;
    return (alpha < 1) & (sqr(alpha) * cosine < state->job->narrowest);
}

static void on_vertex(void *own_state, Vertex *v) {
    State *state = own_state;
    const UInt labels = gather_uints(state->labels, v->paths->slot),
               place = labels % SLOTS_PER_PATH;
    if (state->kind == PIXEL_PLAIN && state->job->narrowest > 0 && v->flags & BSDF_PEAKED)
        FOR_LANES (k, v->active & is_glossy(state, v))
            state->hits->kinds[place[k]] = PIXEL_GLOSSY;
    v->active &= v->depth < state->job->max_depth ? is_direct(v->paths) : NO_LANES;
    if (!(v->flags & BSDF_CONTINUOUS) || !any(v->active))
        return;
    const bool walks = state->guides && state->kind != PIXEL_UNIFORM;
    if (walks)
        layers_note_vertex(v, state->guides, &place);
    FOR_LANES (k, v->flags & QUEUE_EXIT && v->depth > 1 ? v->active : NO_LANES)
        state->is_reflected[place[k]] = true;
    const Mask kept = v->active & (Mask)gather_uints(state->is_kept, place);
    if (v->flags & QUEUE_EXIT && state->job->exits == EXITS_IN_CELLS)
        state->ok = state->ok && gather_exits(state->ctx, &state->exits, v, place);
    else if (any(kept))
        keep_vertices(state, v, labels, kept);
    if (!walks && state->kind != PIXEL_GLOSSY)
        v->active = NO_LANES;
}

/* A ray that the lights leave nothing to need not be traced. */
static void on_bounce(void *own_state, Vertex *v, const Bounce *bounce) {
    State *state = own_state;
    const UInt place = gather_uints(state->labels, v->paths->slot) % SLOTS_PER_PATH;
    layers_note_bounce(v, bounce, state->job->bends ? ALL_LANES : NO_LANES, state->guides, &place);
    v->active &= bounce->enters |
                 (bounce->pdf > (state->job->all_escape ? 0 : LIGHTS_SUFFICE / WIDEST_SPACING));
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

static bool is_traced(const State *state, size_t place, PixelKind kind) {
    const uint8_t own = state->hits->kinds[place];
    return own == kind ||
           (kind == PIXEL_PLAIN && own == PIXEL_UNIFORM && state->guides && state->tile->returned &&
            !is_black(known_value(state->tile->returned, place)));
}

/* A packet has the same path of neighbouring pixels, in Morton order, and so takes one light. */
static bool trace_pixels(State *state, PixelKind kind) {
    const FirstHitsJob *job = state->job;
    const Window window = state->tile->window;
    const uint32_t paths = kind == PIXEL_UNIFORM ? 1 : job->paths[kind];
    uint32_t places[TILE_PIXELS], count = 0;
    for (uint32_t n = 0; n < TILE_PIXELS; n++) {
        const uint32_t x = even_bits(n), y = even_bits(n >> 1), place = y * TILE_SIDE + x;
        if (x >= window.width || y >= window.height || !is_traced(state, place, kind))
            continue;
        places[count++] = place,
        state->is_kept[place] = state->hits->kinds[place] == kind ? ~0u : 0;
        if (state->guides && kind == PIXEL_GLOSSY)
            state->guides[place] = (Guide){0};
    }
    if (count * paths == 0)
        return true;
    SCOPED_MEMORY Wavefront *wave = wavefront_new(
        state->ctx, (PathJob){job->world, &job->camera, .seed = job->seed, .stream = STREAM_CAMERA,
                              .max_vertices = kind == PIXEL_GLOSSY ? job->max_depth : 1,
                              .state = state, .on_vertex = on_vertex, .on_bounce = on_bounce,
                              .on_escape = on_escape, .from_centre = kind == PIXEL_UNIFORM});
    if (!wave)
        return false;
    state->kind = kind;
    for (uint32_t path = 0; path < paths; path++)
        for (const uint32_t *place = places; place < places + count; place++)
            wavefront_feed(wave,
                           (size_t)(window.y + *place / TILE_SIDE) * job->camera.size.width +
                               window.x + *place % TILE_SIDE,
                           path, path + 1, state->labels, path * SLOTS_PER_PATH + *place);
    wavefront_trace(wave);
    store_packet(state);
    return state->ok && LIST_TRIM(state->ctx, &state->hits->vertices[kind]);
}

/* Where the stage has not found what walks bring back, they are taken to be in a thick, flat body.
 */
static void put_in_planes(const State *state, size_t place, uint32_t paths, SubsurfaceGuides *to) {
    const Guide *guide = &state->guides[place];
    const Rgb known = state->tile->returned ? known_value(state->tile->returned, place) : BLACK;
    const Rgb returned =
        is_black(known) ? WHITE : min3(positive_part(known), splat3(MOST_RETURNED));
    const Vec3 widths = subsurface_widths(guide, paths);
    to->planes[GUIDE_GROUP][place] = state->hits->kinds[place] == PIXEL_GLOSSY ? 2 : 1;
    to->footprint[place] = guide->position[3], to->is_reflected[place] = state->is_reflected[place];
    for (size_t c = 0; c < 3; c++) {
        to->planes[GUIDE_POSITION + c][place] = guide->position[c];
        to->planes[GUIDE_NORMAL + c][place] = guide->normal[c];
        to->planes[GUIDE_LEAVING + c][place] = guide->leaving[c];
        to->brought[c][place] = guide->entering[c] * returned[c];
    }
    for (size_t c = 0; c < 4; c++)
        to->per_distance2[c][place] = 0.5f / square(widths[c]);
}

static bool keep_guides(State *state) {
    const FirstHitsJob *job = state->job;
    FirstHits *hits = state->hits;
    for (size_t i = 0; state->guides && i < TILE_PIXELS; i++) {
        if (is_black(state->guides[i].entering))
            continue;
        if (!hits->guides && !(hits->guides = allocate(state->ctx, 1, sizeof *hits->guides)))
            return false;
        const uint32_t paths = job->paths[hits->kinds[i] == PIXEL_GLOSSY];
        guide_finish(&state->guides[i], job->camera.position, pixel_cone(&job->camera), paths);
        if (state->guides[i].position[3] > 0)
            put_in_planes(state, i, paths, hits->guides);
    }
    return true;
}

bool PER_ISA(trace_first_hits)(Context *ctx, const FirstHitsJob *job, const KnownTile *tile,
                               FirstHits *hits) {
    SCOPED(state_free)
    State state = {ctx,  job,        tile,
                   hits, .ok = true, .exits = {&job->camera, job->paths[PIXEL_PLAIN], 1}};
    if ((job->world->bsdf_flags & BSDF_WALKS && job->exits != EXITS_LEFT_OUT &&
         !(state.guides = allocate(ctx, TILE_PIXELS, sizeof(Guide)))) ||
        !trace_pixels(&state, PIXEL_PLAIN))
        return false;
    for (size_t i = 0; i < TILE_PIXELS; i++)
        hits->glossy_count += hits->kinds[i] == PIXEL_GLOSSY;
    if (hits->glossy_count == TILE_PIXELS)
        release_memory(&hits->vertices[PIXEL_PLAIN].items),
            hits->vertices[PIXEL_PLAIN].count = 0, hits->vertices[PIXEL_PLAIN].capacity = 0;
    return trace_pixels(&state, PIXEL_GLOSSY) && trace_pixels(&state, PIXEL_UNIFORM) &&
           keep_guides(&state) && finish_exit_cells(ctx, &state.exits, &hits->exits) &&
           LIST_TRIM(ctx, &hits->escapes);
}
