/* A path from a pixel of one device, linked to the other, names an entry of T.
 *
 * Light that is scattered broadly only once is sharp, and goes to a sparse matrix between pixels.
 * That includes what passes through glass and off mirrors. The rest is smooth, and goes to a dense
 * matrix between patches and to each pixel's total. */
#include "capture/patch_trace.h"

#include "integrator/connection.h"
#include "integrator/wavefront.h"

enum { RECENT_ENTRIES = 12 };

/* A lobe that is more peaked than this is narrower than a patch. */
static const float NARROW = 500;

/* What the paths from one pixel have found. */
typedef struct {
    LIST(Entry) sharp; /* Columns are the other end's pixels. */
    Rgb smooth[2];     /* By half. */
} PixelFindings;

/* What each path of a wavefront carries. */
typedef struct {
    PixelFindings *found;
    size_t half;
    float start;
    int broad_vertices;
    uint32_t far_pixel; /* Of its latest link. */
    bool is_sharp;
} Payload;

/* The work on one patch. A wavefront has the paths of one pixel, or of several if they have few. */
typedef struct {
    const Capture *capture;
    const End *own, *other;
    PixelFindings found[WAVEFRONT_PATHS];
    Rgb *to_patch;
    Wavefront wavefront;
    Payload payload[WAVEFRONT_PATHS];
} PatchTrace;

static void patch_trace_free(PatchTrace *trace) {
    for (size_t k = 0; k < WAVEFRONT_PATHS; k++)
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
    for (size_t k = 0; k < trace->wavefront.live.count; k++) {
        Path *path = trace->wavefront.live.items[k];
        Payload *payload = &trace->payload[wavefront_index(&trace->wavefront, path)];
        if (path->vertices == 1)
            payload->start = start_density(path, 1);
        Connection link;
        if (!connect_to(path, &other->device, &link))
            continue;
        payload->far_pixel = link.pixel;
        payload->is_sharp =
            payload->broad_vertices == 0 ||
            (payload->broad_vertices == 1 && peakedness(&path->bsdf, link.f) > NARROW);
        __builtin_prefetch(&other->patches.patch_of[link.pixel]);
        splat_prefetch(&other->halves, 2 * (size_t)link.pixel + payload->half);
        shadows_add(shadows, path, shadow_ray_to(path, &other->device),
                    trace->capture->gains[trace->capture->from] * link.value *
                        connection_weight(path, payload->start, &link, 1));
    }
}

static bool record_links(Context *ctx, PatchTrace *trace, const Shadows *clear) {
    for (const ShadowRay *link = clear->samples; link < clear->samples + clear->count; link++) {
        const Payload *payload = &trace->payload[wavefront_index(&trace->wavefront, link->path)];
        if (payload->is_sharp) {
            if (!add_sharp(ctx, payload->found, payload->far_pixel, link->light))
                return false;
            continue;
        }
        payload->found->smooth[payload->half] += link->light;
        trace->to_patch[trace->other->patches.patch_of[payload->far_pixel]] += link->light;
        splat_add(&trace->other->halves, 2 * (size_t)payload->far_pixel + payload->half,
                  link->light);
    }
    return true;
}

static void note_bounces(PatchTrace *trace) {
    for (size_t k = 0; k < trace->wavefront.live.count; k++) {
        const Path *path = trace->wavefront.live.items[k];
        Payload *payload = &trace->payload[wavefront_index(&trace->wavefront, path)];
        const float peak = payload->broad_vertices < 2 ? bounce_peakedness(path) : 0;
        payload->broad_vertices += peak <= NARROW;
        if (path->vertices == 1)
            payload->start *= peak;
    }
}

HOT_LOOP static bool follow_wavefront(Context *ctx, PatchTrace *trace) {
    for (int32_t vertex = 1;
         vertex < trace->capture->sampling.max_depth && trace->wavefront.live.count > 0; vertex++) {
        if (vertex > 1) {
            wavefront_bounce(&trace->wavefront);
            note_bounces(trace);
        }
        wavefront_advance(&trace->wavefront);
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
        splat_add(&capture->accumulator.ends[capture->from].halves, 2 * (size_t)pixel + half,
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
    const uint32_t spp = capture->sampling.spp, paths = (uint32_t)count * spp;
    const bool from_projector = capture->from == PROJECTOR;
    for (uint32_t first = 0; first < paths; first += WAVEFRONT_PATHS) {
        wavefront_gather(&trace->wavefront, min_size(WAVEFRONT_PATHS, paths - first));
        for (uint32_t k = 0; k < trace->wavefront.live.count; k++) {
            const uint32_t member = (first + k) / spp, sample = (first + k) % spp;
            const Sampler sampler = sampler_at(capture->sampling.seed,
                                               from_projector ? STREAM_PROJECTOR : STREAM_CAMERA,
                                               pixels[member], sample);
            path_start(&trace->wavefront.paths[k], capture->world, &trace->own->device,
                       pixels[member], sampler, from_projector);
            trace->payload[k] = (Payload){&trace->found[member], 2 * sample >= spp};
        }
        if (!follow_wavefront(ctx, trace))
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
    const Accumulator *g = &capture->accumulator;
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
    const size_t at_once = capture->sampling.spp < WAVEFRONT_PATHS
                               ? WAVEFRONT_PATHS / capture->sampling.spp
                               : 1,
                 end = own->starts[patch + 1];
    for (size_t k = own->starts[patch]; k < end; k += at_once)
        if (!trace_pixels(ctx, &trace, own->members + k, min_size(at_once, end - k), sharp))
            return false;
    for (size_t far = 0; far < other->count; far++)
        g->between[from_camera ? far * own->count + patch : patch * other->count + far] +=
            trace.to_patch[far];
    return true;
}
