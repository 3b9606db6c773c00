#include "trace/path/mirror_map.h"

/* The lattice gets one ray for this many of the paths that use it. */
enum { PATHS_PER_RAY = 4, FEWEST_CELLS = 1 << 10, MOST_CELLS = 1 << 19 };
enum { FEWEST_RAYS = 16, MOST_RAYS = 64 }; /* For each cell. */

static Pinhole lattice_of(const Pinhole *device, float cell_width) {
    Pinhole lattice = *device;
    lattice.size = (Size){(uint32_t)ceilf((float)device->size.width / cell_width),
                          (uint32_t)ceilf((float)device->size.height / cell_width)};
    lattice.pitch *= cell_width;
    lattice.centre = (Vec2){device->centre.x / cell_width, device->centre.y / cell_width};
    return lattice;
}

static bool trace_lattice(Context *ctx, LatticeJob job, Landings *all) {
    const size_t rows = job.lattice.size.height;
    job.rows = allocate(ctx, rows, sizeof(Landings));
    bool ok = job.rows && parallel_for(ctx, NO_PROGRESS, rows,
                                       FOR_ISA(job.world->isa, trace_lattice_row), &job);
    for (size_t y = 0; job.rows && y < rows; y++) {
        ok = ok && LIST_APPEND(ctx, all, job.rows[y].items, job.rows[y].count);
        free(job.rows[y].items);
    }
    free(job.rows);
    return ok;
}

static int by_order(const void *first, const void *second) {
    const Landing *a = first, *b = second;
    return (a->order > b->order) - (a->order < b->order);
}

static bool build_tree(Context *ctx, MirrorMap *map) {
    const Landings *landings = &map->landings;
    qsort(landings->items, landings->count, sizeof(Landing), by_order);
    for (map->leaves = 1; map->leaves < landings->count;)
        map->leaves *= 2;
    Bounds *tree = map->tree = allocate(ctx, 2 * (size_t)map->leaves, sizeof(Bounds));
    if (!tree)
        return false;
    for (size_t k = 0; k < map->leaves; k++)
        tree[map->leaves + k] = k < landings->count ? landings->items[k].bounds
                                                    : (Bounds){splat3(INFINITY), splat3(-INFINITY)};
    for (size_t n = map->leaves - 1; n > 0; n--)
        tree[n] = (Bounds){min3(tree[2 * n].low, tree[2 * n + 1].low),
                           max3(tree[2 * n].high, tree[2 * n + 1].high)};
    return true;
}

bool mirror_map_new(Context *ctx, const World *world, const Pinhole *device, TransportMode mode,
                    const Sampling *sampling, double paths, MirrorMap *map) {
    *map = (MirrorMap){.size = device->size};
    /* The shortest such path has four segments, and two of them are the beam's. */
    if (!(world->bsdf_flags & BSDF_MAY_MIRROR) || sampling->max_depth < 4)
        return true;
    const float rays = (float)paths / PATHS_PER_RAY,
                cells = clamp_f(rays / FEWEST_RAYS, FEWEST_CELLS, MOST_CELLS);
    map->cell_width = sqrtf((float)pixel_count(device->size) / cells);
    LatticeJob job = {world, lattice_of(device, map->cell_width), mode, *sampling};
    job.sampling.spp = (uint32_t)clamp_f(rays / cells, FEWEST_RAYS, MOST_RAYS);
    job.sampling.max_depth -= 2;
    return trace_lattice(ctx, job, &map->landings) &&
           (map->landings.count == 0 || build_tree(ctx, map));
}

void mirror_map_free(MirrorMap *map) {
    free(map->landings.items);
    free(map->tree);
}

static bool covers(const MirrorMap *map, const Landing *landing, Vec3 point, Vec2 *film) {
    const Vec3 offset = point - landing->position;
    const float across = dot(offset, landing->per_cell[X]),
                down = dot(offset, landing->per_cell[Y]);
    *film = (Vec2){(landing->cell.x + across) * map->cell_width,
                   (landing->cell.y + down) * map->cell_width};
    return fabsf(across) < 0.5f && fabsf(down) < 0.5f &&
           fabsf(dot(offset, landing->direction)) < landing->reach &&
           film->x < (float)map->size.width && film->y < (float)map->size.height;
}

const Landing *mirror_map_next(const MirrorMap *map, Vec3 point, uint32_t *node, Vec2 *film) {
    while (*node > 0) {
        const uint32_t n = *node;
        const bool inside = largest(max3(map->tree[n].low - point, point - map->tree[n].high)) <= 0;
        if (inside && n < map->leaves) {
            *node = 2 * n;
            continue;
        }
        /* The search climbs out of the subtrees that it has finished. Past the last it is at 0. */
        const uint32_t unfinished = n >> __builtin_ctz(~n);
        *node = unfinished + (unfinished > 0);
        if (inside && covers(map, &map->landings.items[n - map->leaves], point, film))
            return &map->landings.items[n - map->leaves];
    }
    return NULL;
}
