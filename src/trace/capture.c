/* A walk from a pixel of one device, linked to the other, names an entry of T.
 *
 * Light that is scattered broadly only once is sharp, and goes to a sparse matrix between pixels.
 * That includes what passes through glass and off mirrors. The rest is smooth, and goes to a dense
 * matrix between patches and to each pixel's total. */
#include "trace/capture.h"

#include "trace/bounced.h"
#include "trace/denoise.h"
#include "trace/flock.h"
#include "trace/link.h"
#include "trace/render.h"
#include "transport/triplets.h"

enum { DEFAULT_SPP = 256, RECENT_ENTRIES = 12 };
enum { CAMERA, PROJECTOR };

/* A lobe that is more peaked than this is narrower than a patch. */
static const float NARROW = 500;

typedef struct {
    Pinhole device;
    Rgb gain; /* From a link's value, in a walk that starts here, to an entry of T. */
    Sight *sights;
    Patches patches;
    Tally halves; /* Each pixel's smooth light, from the first and second half of the walks. */
    Rgb *totals;  /* The same without its noise. */
} End;

typedef struct {
    const World *world;
    Sampling sampling;
    End ends[2];
    int from;        /* The end that walks start from. */
    Rgb *between;    /* [projector patch][camera patch] */
    Triplets *sharp; /* A list for each patch of both ends. Rows are projector pixels. */
    size_t sharp_lists;
} Capture;

static void capture_free(Capture *capture) {
    for (End *end = capture->ends; end < capture->ends + 2; end++) {
        free(end->sights);
        patches_free(&end->patches);
        tally_free(&end->halves);
        free(end->totals);
    }
    for (size_t i = 0; capture->sharp && i < capture->sharp_lists; i++)
        free(capture->sharp[i].items);
    free(capture->sharp);
    free(capture->between);
}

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
                    trace->own->gain * link.value * link_share(walk, cargo->start, &link, 1));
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
        tally_add(&capture->ends[capture->from].halves, 2 * (size_t)pixel + half,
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
static bool trace_patch(Context *ctx, void *job, size_t patch) {
    const Capture *capture = job;
    const Patches *own = &capture->ends[capture->from].patches,
                  *other = &capture->ends[!capture->from].patches;
    const bool from_camera = capture->from == CAMERA;
    SCOPED(patch_trace_free)
    PatchTrace trace = {capture, &capture->ends[capture->from], &capture->ends[!capture->from],
                        .to_patch = allocate(ctx, other->count, sizeof(Rgb))};
    if (!trace.to_patch)
        return false;
    Triplets *sharp = &capture->sharp[from_camera ? patch : other->count + patch];
    const size_t at_once =
                     capture->sampling.spp < FLOCK_WALKS ? FLOCK_WALKS / capture->sampling.spp : 1,
                 end = own->starts[patch + 1];
    for (size_t k = own->starts[patch]; k < end; k += at_once)
        if (!trace_pixels(ctx, &trace, own->members + k, min_size(at_once, end - k), sharp))
            return false;
    for (size_t far = 0; far < other->count; far++)
        capture->between[from_camera ? far * own->count + patch : patch * other->count + far] +=
            trace.to_patch[far];
    return true;
}

static bool prepare(Context *ctx, Capture *capture, Rgb scale, Progress progress) {
    End *camera = &capture->ends[CAMERA], *projector = &capture->ends[PROJECTOR];
    camera->gain = PI * scale / (float)capture->sampling.spp;
    projector->gain = camera->gain * square(projector->device.pitch / camera->device.pitch);
    const double flux = (double)PI * sum3(scale) * pixel_area(&projector->device) *
                        (double)pixel_count(projector->device.size);
    const double typical_total = typical_radiance(capture->world, &camera->device, flux) *
                                 (double)pixel_count(camera->device.size);

    for (int e = CAMERA; e <= PROJECTOR; e++) {
        End *end = &capture->ends[e];
        const size_t pixels = pixel_count(end->device.size);
        end->sights = survey(ctx, capture->world, &end->device,
                             progress_part(progress, e / 2.0, (e + 1) / 2.0));
        if (!end->sights || !patches_new(ctx, end->sights, end->device.size, &end->patches) ||
            !tally_new(ctx, 2 * pixels, typical_total / (double)pixels, &end->halves))
            return false;
    }
    capture->sharp_lists = (size_t)camera->patches.count + projector->patches.count;
    capture->sharp = allocate(ctx, capture->sharp_lists, sizeof(Triplets));
    capture->between =
        allocate(ctx, (size_t)camera->patches.count * projector->patches.count, sizeof(Rgb));
    return capture->sharp && capture->between;
}

static bool assemble(Context *ctx, Capture *capture, ProjectorTransport *T) {
    Margin margins[2];
    for (int e = CAMERA; e <= PROJECTOR; e++) {
        End *end = &capture->ends[e];
        end->totals = denoise(ctx, &end->halves, end->sights, end->device.size);
        if (!end->totals)
            return false;
        margins[e] = (Margin){&end->patches, end->totals, pixel_count(end->device.size)};
    }
    T->term_count = capture->sampling.max_depth > 2 ? 2 : 1;
    T->terms[0] = (Term){.count = 1, .factors = {{.transposed = true}}};
    return matrix_from_triplets(ctx, capture->sharp, capture->sharp_lists,
                                (uint32_t)margins[PROJECTOR].pixels,
                                (uint32_t)margins[CAMERA].pixels, &T->terms[0].factors[0].matrix) &&
           (T->term_count == 1 || bounced_term(ctx, capture->between, &margins[CAMERA],
                                               &margins[PROJECTOR], &T->terms[1]));
}

static bool trace_both_ways(Context *ctx, Capture *capture, Progress progress) {
    const double camera_pixels = (double)pixel_count(capture->ends[CAMERA].device.size);
    const double split[] = {
        0,
        camera_pixels / (camera_pixels + (double)pixel_count(capture->ends[PROJECTOR].device.size)),
        1};
    for (int e = CAMERA; e <= PROJECTOR; e++) {
        capture->from = e;
        if (!parallel_for(ctx, progress_part(progress, split[e], split[e + 1]),
                          capture->ends[e].patches.count, trace_patch, capture))
            return false;
    }
    return true;
}

bool trace_transport(Context *ctx, const World *world, const lumat_capture_opts *opts,
                     Progress progress, ProjectorTransport *T) {
    const Projector *projector = scene_only_projector(ctx, world->scene);
    SCOPED(capture_free) Capture capture = {.world = world};
    const Sampling *sampling = &capture.sampling;
    Pinhole *camera = &capture.ends[CAMERA].device, *beam = &capture.ends[PROJECTOR].device;
    if (!projector || !world_sampling(ctx, world, opts->sampling, DEFAULT_SPP, &capture.sampling) ||
        !lens_pinhole(ctx, &world->scene->camera, opts->camera, camera) ||
        !lens_pinhole(ctx, &projector->lens, opts->projector, beam))
        return false;
    T->camera = device_as_filed(world, *camera);
    T->projector = device_as_filed(world, *beam);
    T->provenance = (Provenance){.method = "trace",
                                 .spp = sampling->spp,
                                 .seed = sampling->seed,
                                 .max_depth = depth_as_filed(sampling)};

    const bool has_ambient = scene_has_ambient_light(world->scene);
    const double surveyed = 4.0 / (sampling->spp + 8), traced = has_ambient ? 0.7 : 1;
    if (!prepare(ctx, &capture, projector->scale, progress_part(progress, 0, surveyed)) ||
        !trace_both_ways(ctx, &capture, progress_part(progress, surveyed, traced)) ||
        !assemble(ctx, &capture, T))
        return false;
    if (has_ambient)
        T->ambient =
            render_ambient(ctx, world, camera, *sampling, progress_part(progress, traced, 1));
    return !has_ambient || T->ambient;
}
