/* A walk from a pixel of one device, linked to the other, names an entry of T.
 *
 * Light that is scattered broadly only once is sharp, and goes to a sparse matrix between pixels.
 * That includes what passes through glass and off mirrors. The rest is smooth, and goes to a dense
 * matrix between patches and to each pixel's total. */
#include "trace/patch_trace.h"

#include "trace/flock.h"
#include "trace/link.h"

enum { RECENT_ENTRIES = 12 };

/* A lobe that is more peaked than this is narrower than a patch. */
static const float NARROW = 500;

/* What the walks from one pixel have found. */
typedef struct {
    LIST(Entry) sharp; /* Columns are the other end's pixels. */
    Rgb smooth[2];     /* By half. */
} PixelFindings;

/* What each walk of a flock carries. */
typedef struct {
    PixelFindings *found;
    size_t half;
    float start;
    int broad_vertices;
    uint32_t far_pixel; /* Of its latest link. */
    bool is_sharp;
} Cargo;

/* The work on one patch. A flock has the walks of one pixel, or of several if they have few. */
typedef struct {
    const Capture *capture;
    const End *own, *other;
    PixelFindings found[FLOCK_WALKS];
    Rgb *to_patch;
    Flock flock;
    Cargo cargo[FLOCK_WALKS];
} PatchTrace;

static void patch_trace_free(PatchTrace *trace) {
    for (size_t k = 0; k < FLOCK_WALKS; k++)
        free(trace->found[k].sharp.items);
    free(trace->to_patch);
}

/* Most of a pixel's sharp light goes to a few places, so a short search saves a long sort. */
static bool add_sharp(Context *ctx, PixelFindings *found, uint32_t pixel, Rgb value) {
    for (size_t k = 0; k < min_size(found->sharp.count, RECENT_ENTRIES); k++) {
        Entry *entry = &found->sharp.items[found->sharp.count - 1 - k];
        if (entry->column == pixel) {
            store3(entry->rgb, load3(entry->rgb) + value);
            return true;
        }
    }
    return LIST_PUSH(ctx, &found->sharp, entry_of(pixel, value));
}

static void link_vertices(PatchTrace *trace, Shadows *shadows) {
    const End *other = trace->other;
    shadows->count = 0;
    for (size_t k = 0; k < trace->flock.live.count; k++) {
        Walk *walk = trace->flock.live.items[k];
        Cargo *cargo = &trace->cargo[flock_index(&trace->flock, walk)];
        if (walk->vertices == 1)
            cargo->start = start_density(walk, 1);
        Link link;
        if (!link_to(walk, &other->device, &link))
            continue;
        cargo->far_pixel = link.pixel;
        cargo->is_sharp = cargo->broad_vertices == 0 ||
                          (cargo->broad_vertices == 1 && peakedness(&walk->bsdf, link.f) > NARROW);
        __builtin_prefetch(&other->patches.patch_of[link.pixel]);
        tally_prefetch(&other->halves, 2 * (size_t)link.pixel + cargo->half);
        shadows_add(shadows, walk, link_ray(walk, &other->device),
                    trace->capture->gains[trace->capture->from] * link.value *
                        link_share(walk, cargo->start, &link, 1));
    }
}

static bool record_links(Context *ctx, PatchTrace *trace, const Shadows *clear) {
    for (const Prospect *link = clear->prospects; link < clear->prospects + clear->count; link++) {
        const Cargo *cargo = &trace->cargo[flock_index(&trace->flock, link->walk)];
        if (cargo->is_sharp) {
            if (!add_sharp(ctx, cargo->found, cargo->far_pixel, link->light))
                return false;
            continue;
        }
        cargo->found->smooth[cargo->half] += link->light;
        trace->to_patch[trace->other->patches.patch_of[cargo->far_pixel]] += link->light;
        tally_add(&trace->other->halves, 2 * (size_t)cargo->far_pixel + cargo->half, link->light);
    }
    return true;
}

static void note_bounces(PatchTrace *trace) {
    for (size_t k = 0; k < trace->flock.live.count; k++) {
        const Walk *walk = trace->flock.live.items[k];
        Cargo *cargo = &trace->cargo[flock_index(&trace->flock, walk)];
        const float peak = cargo->broad_vertices < 2 ? bounce_peakedness(walk) : 0;
        cargo->broad_vertices += peak <= NARROW;
        if (walk->vertices == 1)
            cargo->start *= peak;
    }
}

HOT_LOOP static bool follow_flock(Context *ctx, PatchTrace *trace) {
    for (int32_t vertex = 1;
         vertex < trace->capture->sampling.max_depth && trace->flock.live.count > 0; vertex++) {
        if (vertex > 1) {
            flock_bounce(&trace->flock);
            note_bounces(trace);
        }
        flock_advance(&trace->flock);
        Shadows shadows;
        link_vertices(trace, &shadows);
        shadows_test(trace->capture->world, &shadows);
        if (!record_links(ctx, trace, &shadows))
            return false;
    }
    return true;
}

/* Hands a pixel's findings on, and clears them. */
static bool file_findings(Context *ctx, const Capture *capture, uint32_t pixel,
                          PixelFindings *found, Triplets *sharp) {
    for (size_t half = 0; half < 2; half++)
        tally_add(&capture->gathering.ends[capture->from].halves, 2 * (size_t)pixel + half,
                  found->smooth[half]);
    if (found->sharp.count > 1)
        found->sharp.count = entries_combine(found->sharp.items, found->sharp.count);
    for (size_t k = 0; k < found->sharp.count; k++) {
        Triplet triplet = {pixel, found->sharp.items[k]};
        if (capture->from == CAMERA) {
            triplet.row = triplet.entry.column;
            triplet.entry.column = pixel;
        }
        if (!LIST_PUSH(ctx, sharp, triplet))
            return false;
    }
    found->sharp.count = 0;
    found->smooth[0] = found->smooth[1] = BLACK;
    return true;
}

static bool trace_pixels(Context *ctx, PatchTrace *trace, const uint32_t *pixels, size_t count,
                         Triplets *sharp) {
    const Capture *capture = trace->capture;
    const uint32_t spp = capture->sampling.spp, walks = (uint32_t)count * spp;
    const bool from_projector = capture->from == PROJECTOR;
    for (uint32_t first = 0; first < walks; first += FLOCK_WALKS) {
        flock_gather(&trace->flock, min_size(FLOCK_WALKS, walks - first));
        for (uint32_t k = 0; k < trace->flock.live.count; k++) {
            const uint32_t member = (first + k) / spp, sample = (first + k) % spp;
            const Sampler sampler = sampler_at(capture->sampling.seed,
                                               from_projector ? STREAM_PROJECTOR : STREAM_CAMERA,
                                               pixels[member], sample);
            walk_start(&trace->flock.walks[k], capture->world, &trace->own->device, pixels[member],
                       sampler, from_projector);
            trace->cargo[k] = (Cargo){&trace->found[member], 2 * sample >= spp};
        }
        if (!follow_flock(ctx, trace))
            return false;
    }
    for (size_t member = 0; member < count; member++)
        if (!file_findings(ctx, capture, pixels[member], &trace->found[member], sharp))
            return false;
    return true;
}

/* A patch owns a row or a column of `between`, and a list of sharp entries. */
bool trace_patch(Context *ctx, void *job, size_t patch) {
    const Capture *capture = job;
    const Gathering *g = &capture->gathering;
    const Patches *own = &g->ends[capture->from].patches, *other = &g->ends[!capture->from].patches;
    const bool from_camera = capture->from == CAMERA;
    if (!shard_owns(&capture->shard, patch))
        return true;
    SCOPED(patch_trace_free)
    PatchTrace trace = {capture, &g->ends[capture->from], &g->ends[!capture->from],
                        .to_patch = allocate(ctx, other->count, sizeof(Rgb))};
    if (!trace.to_patch)
        return false;
    Triplets *sharp = &g->sharp[from_camera ? patch : other->count + patch];
    const size_t at_once =
                     capture->sampling.spp < FLOCK_WALKS ? FLOCK_WALKS / capture->sampling.spp : 1,
                 end = own->starts[patch + 1];
    for (size_t k = own->starts[patch]; k < end; k += at_once)
        if (!trace_pixels(ctx, &trace, own->members + k, min_size(at_once, end - k), sharp))
            return false;
    for (size_t far = 0; far < other->count; far++)
        g->between[from_camera ? far * own->count + patch : patch * other->count + far] +=
            trace.to_patch[far];
    return true;
}
