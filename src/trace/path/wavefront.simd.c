#include "trace/path/wavefront.h"

#include "base/jobs/parallel.h"
#include "trace/bsdf/warp.h"
#include "trace/path/medium.h"
#include "trace/path/random_walk.h"
#include "trace/path/segment.h"

/* LANES paths. */
typedef struct {
    Paths paths;
    Mask live;
    UInt material; /* Or medium_queue(). */
} Packet;

/* Packets move from one array to the other as they are queued. */
typedef struct Queues {
    Packet *packets, *spare;
    size_t count;
    uint32_t *sizes; /* For each material. All are 0 between uses. */
    uint32_t *order; /* The materials that were hit, as first met. */
    Walks *walks;    /* One for each packet, if the scene has a subsurface material. */
    uint32_t medium; /* That the device stands in. */
} Queues;

/* Each material's queue may end in a packet that is not full. */
Wavefront *wavefront_new(Context *ctx, PathJob job) {
    const size_t materials = medium_queue(job.world) + 1;
    const size_t most_queues = min_size(materials, WAVEFRONT_PATHS);
    const size_t packets = WAVEFRONT_PATHS / LANES + most_queues;
    const size_t head = sizeof(Wavefront) + sizeof(Queues) + (materials + most_queues + 1) * 4;
    const size_t padded = divide_up(head, CACHE_LINE) * CACHE_LINE;
    const size_t walks = job.world->bsdf_flags & BSDF_WALKS ? packets : 0;
    const size_t body =
        divide_up(2 * packets * sizeof(Packet) + walks * sizeof(Walks), CACHE_LINE) * CACHE_LINE;
    Wavefront *wave = aligned_alloc(CACHE_LINE, padded + body);
    if (!wave) {
        record_failure(ctx, LUMAT_ERROR_MEMORY, "out of memory for a wavefront of paths");
        return NULL;
    }
    memset(wave, 0, head);
    wave->job = job;
    Queues *queues = wave->queues = (Queues *)(wave + 1);
    queues->sizes = (uint32_t *)(queues + 1);
    queues->order = queues->sizes + materials;
    queues->packets = (Packet *)((char *)wave + padded);
    queues->spare = queues->packets + packets;
    queues->walks = walks ? (Walks *)(queues->spare + packets) : NULL;
    queues->medium = medium_around(job.world, job.device);
    return wave;
}

uint32_t wavefront_add(Wavefront *wave, size_t pixel, uint32_t first, uint32_t count) {
    const uint32_t width = wave->job.device->size.width, row = (uint32_t)pixel / width;
    const UInt pixels = splat_uint((uint32_t)pixel),
               seeds = splat_uint(pixel_seed(wave->job.seed, wave->job.stream, pixel));
    count = (uint32_t)min_size(count, WAVEFRONT_PATHS - wave->count);
    for (uint32_t k = 0, slot = wave->count; k < count; k += LANES, slot += LANES) {
        store_uints(wave->pixel + slot, pixels);
        store_uints(wave->seeds + slot, seeds);
        store_uints(wave->sample + slot, first + k + lane_numbers());
        store_floats(wave->film_x + slot, splat((float)((uint32_t)pixel - row * width)));
        store_floats(wave->film_y + slot, splat((float)row));
    }
    wave->count += count;
    return count;
}

/* `lens` is a place on the unit disk. */
INLINE Rays device_rays(const Pinhole *device, Point2 film, Point2 lens) {
    const Basis axes = basis_splat(&device->axes);
    Vector aim = {(device->centre.x - film.x) * device->pitch,
                  (device->centre.y - film.y) * device->pitch, splat(1)};
    Vector origin = v_splat(device->position);
    if (!is_true_pinhole(device)) {
        const Vector start = device->is_orthographic ? (Vector){aim.x, aim.y, ZERO}
                                                     : (Vector){device->aperture * lens.x,
                                                                device->aperture * lens.y, ZERO};
        aim = v_sub(v_scale(aim, splat(device->is_orthographic ? 1 : device->focus)), start);
        origin = v_add(origin, v_to_world(&axes, start));
    }
    const Vector direction = v_normalize(v_to_world(&axes, aim));
    const Float per_depth = 1 / v_dot(direction, axes.n);
    return (Rays){origin, direction, device->near * per_depth, device->far * per_depth};
}

/* A path that has a set place in its pixel goes through the middle of the lens. */
INLINE Point2 point_on_lens(const PathJob *job, Sampler *sampler, UInt sample) {
    if (job->device->aperture == 0 || job->from_centre)
        return (Point2){ZERO, ZERO};
    const Vector d = cosine_direction(next_2d(sampler));
    const Mask moves = job->first_from_corner ? sample != 0 : ALL_LANES;
    return (Point2){only(moves, d.x), only(moves, d.y)};
}

/* Places in a texel are uniform by solid angle, so that the texel is its cell's mean radiance.
 * sin^2 and cos^2 of half the polar angle are both linear in that, and keep the poles exact. */
INLINE Rays latlong_rays(const Pinhole *device, Point2 film) {
    const Float row = to_float(to_int(film.y)), down = film.y - row;
    const float quarter = 0.25f / (float)device->size.height;
    const Point2 top = on_circle(row * quarter), bottom = on_circle((row + 1) * quarter);
    const Float sin2 = sqr(top.y) + (sqr(bottom.y) - sqr(top.y)) * down,
                cos2 = sqr(top.x) + (sqr(bottom.x) - sqr(top.x)) * down;
    const Float ring = 2 * sqrt_or_zero(sin2 * cos2);
    const Point2 around = on_circle(film.x / (float)device->size.width);
    return (Rays){v_splat(device->position),
                  v_normalize((Vector){ring * around.y, cos2 - sin2, -ring * around.x}), ZERO,
                  splat(INFINITY)};
}

static void generate_paths(Wavefront *wave) {
    Queues *queues = wave->queues;
    queues->count = divide_up(wave->count, LANES);
    for (uint32_t i = 0, slot = 0; i < queues->count; i++, slot += LANES) {
        Paths *paths = &queues->packets[i].paths;
        const UInt sample = load_uints(wave->sample + slot);
        paths->sampler = sampler_at(load_uints(wave->seeds + slot), sample);
        Point2 u = next_2d(&paths->sampler);
        if (wave->job.first_from_corner)
            u = (Point2){only(sample != 0, u.x), only(sample != 0, u.y)};
        if (wave->job.from_centre)
            u = (Point2){splat(0.5f), splat(0.5f)};
        const Point2 film =
            point_in_pixel(load_floats(wave->film_x + slot), load_floats(wave->film_y + slot), u);
        store_floats(wave->film_x + slot, film.x), store_floats(wave->film_y + slot, film.y);
        paths->ray = wave->job.latlong
                         ? latlong_rays(wave->job.device, film)
                         : device_rays(wave->job.device, film,
                                       point_on_lens(&wave->job, &paths->sampler, sample));
        paths->beta = v_splat(WHITE);
        paths->eta = splat(1);
        paths->pdf = splat(INFINITY);
        paths->slot = slot + lane_numbers();
        paths->medium = splat_uint(queues->medium);
        memset(paths->payload, 0, sizeof paths->payload);
        queues->packets[i].live = first_lanes(wave->count - slot);
    }
}

static void find_hits(const PathJob *job, Queues *queues, int32_t depth) {
    for (Packet *p = queues->packets; p < queues->packets + queues->count; p++) {
        if (!any(p->live))
            continue;
        if (depth == 1 && job->hides_lamps)
            skip_lamps(job->world, &p->paths, p->live);
        const Mask found = find_vertices(job->world, &p->paths, p->live,
                                         depth == 1 ? COHERENT : INCOHERENT, &p->material);
        if (job->on_escape && any(p->live & ~found))
            job->on_escape(job->state, &p->paths, p->live & ~found, depth);
        p->live = found;
    }
}

INLINE bool is_one_material(const Packet *p) {
    return !any(~p->live | (p->material != p->material[0]));
}

/* Appends each path to its material's queue. `ends` counts lanes from the start of `packets`. */
INLINE void enqueue(const Packet *from, Packet *packets, uint32_t *ends) {
    if (is_one_material(from) && ends[from->material[0]] % LANES == 0) {
        packets[ends[from->material[0]] / LANES].paths = from->paths;
        ends[from->material[0]] += LANES;
        return;
    }
    FOR_LANES (k, from->live) {
        const uint32_t place = ends[from->material[k]]++;
        copy_lane(&packets[place / LANES].paths, place % LANES, &from->paths, k, PATH_WORDS);
    }
}

static void pad(Packet *packet, Mask live) {
    paths_pad(&packet->paths, live);
    packet->material = splat_uint(packet->material[first_lane(live)]);
    packet->live = live;
}

/* Packets that are mostly full, and have one material each, are best left as they are. That keeps a
 * pixel's paths together. */
static bool is_queued(Queues *queues) {
    size_t paths = 0, lanes = 0;
    for (const Packet *p = queues->packets; p < queues->packets + queues->count; p++) {
        if (!any(p->live))
            continue;
        if (any(p->live & (p->material != p->material[first_lane(p->live)])))
            return false;
        paths += (size_t)__builtin_popcount(mask_bits(p->live)), lanes += LANES;
    }
    if (8 * paths <= 7 * lanes)
        return false;
    for (Packet *p = queues->packets; p < queues->packets + queues->count; p++)
        if (any(p->live) && any(~p->live))
            pad(p, p->live);
    return true;
}

/* A stable counting sort, which drops the paths that have ended. */
static void queue_by_material(Queues *queues) {
    const Packet *from = queues->packets, *end = from + queues->count;
    uint32_t *sizes = queues->sizes, used = 0, count = 0;
    for (const Packet *p = from; p < end; p++) {
        const uint32_t together = is_one_material(p) ? LANES : 1;
        FOR_LANES (k, p->live & first_lanes(LANES / together)) {
            queues->order[used] = p->material[k];
            used += sizes[p->material[k]] == 0;
            sizes[p->material[k]] += together;
        }
    }
    for (uint32_t q = 0; q < used; q++) { /* Each size becomes its queue's end. */
        const uint32_t material = queues->order[q], first = count;
        count += (uint32_t)divide_up(sizes[material], LANES);
        for (uint32_t i = first; i < count; i++)
            queues->spare[i].live = ALL_LANES, queues->spare[i].material = splat_uint(material);
        sizes[material] = first * LANES;
    }
    for (const Packet *p = from; p < end; p++)
        enqueue(p, queues->spare, sizes);
    for (uint32_t q = 0; q < used; q++) {
        uint32_t *last = &sizes[queues->order[q]];
        if (*last % LANES)
            pad(&queues->spare[*last / LANES], first_lanes(*last % LANES));
        *last = 0;
    }
    Packet *queued = queues->spare;
    queues->spare = queues->packets, queues->packets = queued, queues->count = count;
}

/* The chance that a path goes on. Dim ones play Russian roulette, and so do very long ones. */
INLINE Float survival(const Vertex *v) {
    const Float strength =
        v_largest(v->paths->beta) * (v->mode == RADIANCE ? sqr(v->paths->eta) : splat(1));
    return at_most(3 * strength, v->depth < 64 ? 1 : 0.95f);
}

/* Gives the paths their next rays, and returns those that go on. Some may start `walks` instead. */
INLINE Mask scatter(const PathJob *job, Vertex *v, Walks *walks) {
    Paths *paths = v->paths;
    const Bounce bounce = vertex_sample(v, next_2d(&paths->sampler));
    if (job->on_bounce)
        job->on_bounce(job->state, v, &bounce);
    v->surface.lift = only(~bounce.enters, v->surface.lift);
    paths->ray = spawn_ray(&v->surface, bounce.direction);
    paths->medium = select_uint(bounce.enters, paths->medium, medium_towards(v, bounce.direction));
    paths->beta = v_mul(paths->beta, bounce.weight);
    paths->eta *= bounce.eta;
    paths->pdf = bounce.pdf;
    Mask alive = v->active & bounce.valid;
    if (v->depth >= 2) {
        const Float chance = survival(v);
        paths->beta = v_scale(paths->beta, 1 / chance);
        alive &= next_1d(&paths->sampler) < chance;
    }
    if (v->flags & BSDF_WALKS)
        walks_start(walks, v, alive & bounce.enters);
    return v->depth < job->max_vertices ? alive & ~bounce.enters : NO_LANES;
}

static Mask visit(const PathJob *job, Vertex *v, Walks *walks) {
    job->on_vertex(job->state, v);
    const bool goes_on = v->depth < job->max_vertices || v->flags & BSDF_WALKS;
    return goes_on && any(v->active) ? scatter(job, v, walks) : NO_LANES;
}

static void shade(const PathJob *job, Queues *queues, int32_t depth) {
    Vertex v;
    v.world = job->world, v.depth = depth, v.is_first = depth == 1, v.mode = job->mode;
    for (size_t i = 0; i < queues->count; i++) {
        Packet *p = &queues->packets[i];
        Walks *walks = queues->walks ? &queues->walks[i] : NULL;
        if (walks)
            walks->lanes = NO_LANES;
        if (!any(p->live))
            continue;
        v.paths = &p->paths, v.active = p->live;
        if (p->material[0] == medium_queue(job->world))
            vertex_in_medium(&v);
        else
            vertex_prepare(&v, p->material[0]);
        p->live = keep_pass(&v, job->pass) ? visit(job, &v, walks) : NO_LANES;
    }
}

/* Where a walk ends, its path has another vertex of the same depth. */
static void shade_exits(const PathJob *job, Queues *queues, int32_t depth) {
    Vertex v;
    v.world = job->world, v.depth = depth, v.is_first = false, v.mode = job->mode;
    for (size_t i = 0; i < queues->count; i++) {
        Packet *p = &queues->packets[i];
        if (!any(queues->walks[i].lanes))
            continue;
        Paths emerging = p->paths;
        v.paths = &emerging;
        vertex_at_exit(&v, &queues->walks[i]);
        const Mask alive = visit(job, &v, &queues->walks[i]);
        merge_lanes(&p->paths, &emerging, alive, sizeof(Paths) / sizeof(UInt));
        p->live |= alive;
    }
}

void wavefront_trace(Wavefront *wave) {
    SCOPED(restore_denormals) const uint32_t mode = flush_denormals();
    generate_paths(wave);
    for (int32_t depth = 0; depth < wave->job.max_vertices && wave->queues->count > 0;) {
        find_hits(&wave->job, wave->queues, ++depth);
        if (!is_queued(wave->queues))
            queue_by_material(wave->queues);
        shade(&wave->job, wave->queues, depth);
        if (wave->queues->walks) {
            walks_trace(wave->job.world, wave->queues->walks, wave->queues->count);
            shade_exits(&wave->job, wave->queues, depth);
        }
    }
    (void)mode;
}
