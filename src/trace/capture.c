/* A walk from a pixel of one device, linked to the other, names an entry of T.
 *
 * Light that is scattered broadly only once is sharp, and goes to a sparse matrix between pixels.
 * That includes what passes through glass and off mirrors. The rest is smooth, and goes to a dense
 * matrix between patches and to each pixel's total. */
#include "trace/capture.h"

#include "trace/bounced.h"
#include "trace/denoise.h"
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

/* What the walks from one patch have found. */
typedef struct {
    LIST(Entry) sharp; /* Of the current pixel. Columns are the other end's pixels. */
    Rgb smooth[2];     /* Of the current pixel, by half. */
    Rgb *to_patch;
} Findings;

static void findings_free(Findings *found) {
    free(found->sharp.items);
    free(found->to_patch);
}

/* Most of a pixel's sharp light goes to a few places, so a short search saves a long sort. */
static bool add_sharp(Context *ctx, Findings *found, uint32_t pixel, Rgb value) {
    for (size_t k = 0; k < min_size(found->sharp.count, RECENT_ENTRIES); k++) {
        Entry *entry = &found->sharp.items[found->sharp.count - 1 - k];
        if (entry->column == pixel) {
            store3(entry->rgb, load3(entry->rgb) + value);
            return true;
        }
    }
    return LIST_PUSH(ctx, &found->sharp, entry_of(pixel, value));
}

static bool follow_walk(Context *ctx, const Capture *capture, uint32_t pixel, uint32_t sample,
                        Findings *found) {
    const End *own = &capture->ends[capture->from], *other = &capture->ends[!capture->from];
    const Sampling *sampling = &capture->sampling;
    const bool from_projector = capture->from == PROJECTOR;
    const size_t half = 2 * sample >= sampling->spp;
    Walk walk;
    walk_start(&walk, capture->world, &own->device, pixel,
               sampler_at(sampling->seed, from_projector ? STREAM_PROJECTOR : STREAM_CAMERA, pixel,
                          sample),
               from_projector);

    float start = 0;
    int broad_vertices = 0;
    while (walk.vertices < sampling->max_depth - 1 && walk_advance(&walk)) {
        if (walk.vertices == 1)
            start = start_density(&walk, 1);
        Link link;
        if (link_to(&walk, &other->device, &link) && link_is_clear(&walk, &other->device)) {
            const Rgb value = own->gain * link.value * link_share(&walk, start, &link, 1);
            if (broad_vertices == 0 ||
                (broad_vertices == 1 && peakedness(&walk.bsdf, link.f) > NARROW)) {
                if (!add_sharp(ctx, found, link.pixel, value))
                    return false;
            } else {
                found->smooth[half] += value;
                found->to_patch[other->patches.patch_of[link.pixel]] += value;
                tally_add(&other->halves, 2 * (size_t)link.pixel + half, value);
            }
        }
        if (walk.vertices >= sampling->max_depth - 1 || !walk_bounce(&walk))
            break;
        const float peak = broad_vertices < 2 ? bounce_peakedness(&walk) : 0;
        broad_vertices += peak <= NARROW;
        if (walk.vertices == 1)
            start *= peak;
    }
    return true;
}

static bool trace_pixel(Context *ctx, const Capture *capture, uint32_t pixel, Findings *found,
                        Triplets *sharp) {
    found->sharp.count = 0;
    found->smooth[0] = found->smooth[1] = BLACK;
    for (uint32_t sample = 0; sample < capture->sampling.spp; sample++)
        if (!follow_walk(ctx, capture, pixel, sample, found))
            return false;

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
    return true;
}

/* A patch owns a row or a column of `between`, and a list of sharp entries. */
static bool trace_patch(Context *ctx, void *job, size_t patch) {
    const Capture *capture = job;
    const Patches *own = &capture->ends[capture->from].patches,
                  *other = &capture->ends[!capture->from].patches;
    const bool from_camera = capture->from == CAMERA;
    SCOPED(findings_free) Findings found = {.to_patch = allocate(ctx, other->count, sizeof(Rgb))};
    if (!found.to_patch)
        return false;
    Triplets *sharp = &capture->sharp[from_camera ? patch : other->count + patch];
    for (size_t k = own->starts[patch]; k < own->starts[patch + 1]; k++)
        if (!trace_pixel(ctx, capture, own->members[k], &found, sharp))
            return false;
    for (size_t far = 0; far < other->count; far++)
        capture->between[from_camera ? far * own->count + patch : patch * other->count + far] +=
            found.to_patch[far];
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
