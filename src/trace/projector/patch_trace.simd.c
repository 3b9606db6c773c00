/* A path from a pixel of one device, connected to the other, names an entry of T.
 *
 * Light that is scattered broadly only once is sharp, and goes to a sparse matrix between pixels.
 * That includes what passes through glass and off mirrors. The rest is smooth, and goes to a dense
 * matrix between patches and to each pixel's total. */
#include "trace/projector/patch_trace.h"

#include "trace/path/mirror_connection.h"
#include "trace/path/wavefront.h"

enum { RECENT_ENTRIES = 12, MOST_PIXELS = 256 };
enum { BROAD_VERTICES = CONNECTION_PAYLOADS }; /* The last payload. */

/* A lobe that is more peaked than this is narrower than a patch. */
static const float NARROW = 500;

/* What the paths from one pixel have found. */
typedef struct {
    LIST(Entry) sharp; /* Columns are the other end's pixels. */
    Rgb smooth[2];     /* From the first and the second half of them. */
} PixelSums;

typedef struct {
    Context *ctx;
    const Capture *capture;
    const End *own, *other;
    Rgb *to_patch;
    bool failed;
    PixelSums pixels[MOST_PIXELS];
    /* For each slot: twice its place in `pixels`, plus its half. */
    uint32_t half_of[WAVEFRONT_PATHS];
} State;

static void state_free(State *state) {
    for (size_t k = 0; k < MOST_PIXELS; k++)
        free(state->pixels[k].sharp.items);
    free(state->to_patch);
}

/* Most of a pixel's sharp light goes to a few places, so a short search saves a long sort. */
static void add_sharp(State *state, PixelSums *sums, uint32_t pixel, Rgb value) {
    for (size_t k = 0; k < min_size(sums->sharp.count, RECENT_ENTRIES); k++) {
        Entry *entry = &sums->sharp.items[sums->sharp.count - 1 - k];
        if (entry->column == pixel) {
            store3(entry->rgb, load3(entry->rgb) + value);
            return;
        }
    }
    state->failed |= !LIST_PUSH(state->ctx, &sums->sharp, entry_of(pixel, value));
}

INLINE Mask is_sharp(const Vertex *v, const Connection *c) {
    const Float broad = v->paths->payload[BROAD_VERTICES];
    return (broad == 0) | ((broad == 1) & (c->peakedness > NARROW));
}

INLINE void add_entries(State *state, const Vertex *v, const Connection *c, Spectrum L,
                        Mask lanes) {
    const End *other = state->other;
    const Mask sharp = is_sharp(v, c);
    FOR_LANES (k, lanes & sharp)
        add_sharp(state, &state->pixels[state->half_of[v->paths->slot[k]] / 2], c->pixel[k],
                  v_lane(&L, k));
    FOR_LANES (k, lanes & ~sharp) {
        const size_t half = state->half_of[v->paths->slot[k]];
        const Rgb light = v_lane(&L, k);
        state->pixels[half / 2].smooth[half % 2] += light;
        state->to_patch[other->patches.patch_of[c->pixel[k]]] += light;
        splat_add(&other->halves, 2 * (size_t)c->pixel[k] + half % 2, light);
    }
}

static void on_vertex(void *own_state, Vertex *v) {
    State *state = own_state;
    const Capture *capture = state->capture;
    const End *other = state->other;
    const Spectrum gain = v_splat(capture->gains[capture->from]);
    note_start(v, &state->own->device, splat(1));
    Connection c;
    if (connect_to(v, &other->device, &c)) {
        FOR_LANES (k, c.valid & ~is_sharp(v, &c)) {
            __builtin_prefetch(&other->patches.patch_of[c.pixel[k]]);
            splat_prefetch(&other->halves,
                           2 * (size_t)c.pixel[k] + state->half_of[v->paths->slot[k]] % 2);
        }
        Spectrum L = v_scale(v_mul(gain, c.value), connection_weight(v, &c, splat(1)));
        const Mask seen = seen_by(v, &other->device, c.valid, &L);
        add_entries(state, v, &c, L, seen);
    }
    if (connect_through_glass(v, &other->device, capture->sampling.max_depth, 0.5f, &c))
        add_entries(state, v, &c, v_mul(gain, c.value), c.valid);
    for (UInt search = mirror_search(v, &capture->mirrors);
         connect_in_mirrors(v, &capture->mirrors, capture->sampling.max_depth, &search, &c);)
        add_entries(state, v, &c, v_scale(v_mul(gain, c.value), splat(0.5f)), c.valid);
}

/* A walk under a surface is short beside a patch, so only its end counts as a vertex. */
static void on_bounce(void *state, Vertex *v, const Bounce *bounce) {
    note_bounce(state, v, bounce);
    Float *broad = &v->paths->payload[BROAD_VERTICES];
    if (any(*broad < 2))
        *broad += only(~bounce->enters & (peakedness(v, bounce->f) <= NARROW), splat(1));
}

/* Hands a pixel's sums on, and clears them. */
static bool flush_pixel(State *state, uint32_t pixel, PixelSums *sums, Triplets *sharp) {
    for (size_t half = 0; half < 2; half++)
        splat_add(&state->own->halves, 2 * (size_t)pixel + half, sums->smooth[half]);
    if (sums->sharp.count > 1)
        sums->sharp.count = entries_combine(sums->sharp.items, sums->sharp.count);
    for (size_t k = 0; k < sums->sharp.count; k++) {
        Triplet triplet = {pixel, sums->sharp.items[k]};
        if (state->capture->from == CAMERA) {
            triplet.row = triplet.entry.column;
            triplet.entry.column = pixel;
        }
        if (!LIST_PUSH(state->ctx, sharp, triplet))
            return false;
    }
    sums->sharp.count = 0;
    sums->smooth[0] = sums->smooth[1] = BLACK;
    return true;
}

static bool trace_pixels(State *state, Wavefront *wave, const uint32_t *pixels, size_t count,
                         Triplets *sharp) {
    const uint32_t spp = state->capture->sampling.spp;
    for (uint32_t member = 0; member < count; member++) {
        wavefront_feed(wave, pixels[member], 0, (spp + 1) / 2, state->half_of, 2 * member);
        wavefront_feed(wave, pixels[member], (spp + 1) / 2, spp, state->half_of, 2 * member + 1);
    }
    wavefront_trace(wave);
    wave->count = 0;
    for (size_t member = 0; member < count; member++)
        if (state->failed || !flush_pixel(state, pixels[member], &state->pixels[member], sharp))
            return false;
    return true;
}

/* A patch owns a row or a column of `between`, and a list of sharp entries. */
bool PER_ISA(trace_patch)(Context *ctx, void *job, size_t patch) {
    const Capture *capture = job;
    const Accumulator *sums = &capture->accumulator;
    const End *start = &sums->ends[capture->from], *far_end = &sums->ends[!capture->from];
    const Patches *own = &start->patches, *other = &far_end->patches;
    const bool from_camera = capture->from == CAMERA;
    if (!shard_owns(&capture->shard, patch))
        return true;
    SCOPED(state_free)
    State state = {ctx, capture, start, far_end, allocate(ctx, other->count, sizeof(Rgb))};
    SCOPED_MEMORY Wavefront *wave = wavefront_new(
        ctx, (PathJob){capture->world, &start->device, .mode = from_camera ? RADIANCE : IMPORTANCE,
                       .seed = capture->sampling.seed,
                       .stream = from_camera ? STREAM_CAMERA : STREAM_PROJECTOR,
                       .max_vertices = capture->sampling.max_depth - 1, .state = &state,
                       .on_vertex = on_vertex, .on_bounce = on_bounce});
    if (!state.to_patch || !wave)
        return false;
    Triplets *sharp = &sums->sharp[from_camera ? patch : other->count + patch];
    for (size_t k = own->starts[patch], end = own->starts[patch + 1]; k < end; k += MOST_PIXELS)
        if (!trace_pixels(&state, wave, own->members + k, min_size(MOST_PIXELS, end - k), sharp))
            return false;
    for (size_t far = 0; far < other->count; far++)
        sums->between[from_camera ? far * own->count + patch : patch * other->count + far] +=
            state.to_patch[far];
    return true;
}
