#include "trace/stage/exit_gathering.h"

#include "trace/path/random_walk.h"

enum { TABLE_SLOTS = 1 << 16, MOST_CELLS = TABLE_SLOTS - TABLE_SLOTS / 8 };

/* A cell's side is about the largest of these shares: of the walk's reach, of the shortest mean
 * free path, and of a pixel's width. */
static const float OF_REACH = 0.35f, OF_FREE_PATH = 0.8f, OF_PIXEL = 0.5f;

/* Normals that differ by more than about the inverse of this, in radians, share no cell. */
static const float NORMAL_STEPS = 2;

INLINE UInt mixed_in(UInt hash, Int word, uint32_t prime) {
    hash = (hash ^ (UInt)word) * prime;
    return hash ^ hash >> 15;
}

/* Two words that name each lane's cell. Sides are powers of two. */
static void find_keys(const ExitGathering *gathering, const Vertex *v, UInt keys[2]) {
    const Pinhole *camera = gathering->camera;
    const Vector p = v->surface.position, n = v_scale(v->surface.shading, splat(NORMAL_STEPS));
    const float free_path = -largest(-load3(v->bsdf->material->numbers + SUBSURFACE_RADIUS));
    const Float wanted =
        lanes_max(at_least(OF_REACH * v->walked, OF_FREE_PATH * free_path),
                  OF_PIXEL * pixel_width(camera, v_length(v_sub(p, v_splat(camera->position)))));
    const Int side =
        (Int)(wanted * (gathering->coarseness * (float)M_SQRT2)) & (Int)splat(INFINITY);
    const Vector at = v_scale(p, 1 / (Float)side);
    const Int words[] = {side,
                         floor_to_int(at.x),
                         floor_to_int(at.y),
                         floor_to_int(at.z),
                         floor_to_int(n.x + 0.5f),
                         floor_to_int(n.y + 0.5f),
                         floor_to_int(n.z + 0.5f),
                         (Int)(v->paths->medium << 20 ^ v->bsdf->material->index)};
    keys[0] = keys[1] = splat_uint(1);
    for (size_t k = 0; k < COUNT_OF(words); k++)
        keys[0] = mixed_in(keys[0], words[k], 0x9E3779B1u),
        keys[1] = mixed_in(keys[1], words[k], 0x85EBCA77u);
}

/* A table that is full gives the first cell that it tries. */
static bool find_cell(Context *ctx, ExitGathering *gathering, uint64_t key, uint32_t *cell) {
    for (size_t slot = key % TABLE_SLOTS;; slot = (slot + 1) % TABLE_SLOTS) {
        uint16_t *entry = &gathering->table[slot];
        const bool is_full = gathering->keys.count == MOST_CELLS;
        if (!*entry && !is_full) {
            if (!LIST_PUSH(ctx, &gathering->keys, (CellKey){key}) ||
                !LIST_PUSH(ctx, &gathering->made.cells, (ExitCell){0}))
                return false;
            *entry = (uint16_t)gathering->keys.count;
        }
        *cell = *entry - 1u;
        if (*entry && (is_full || gathering->keys.items[*cell].key == key))
            return true;
    }
}

static float distance2(Vec3 a, Vec3 b) { return dot(a - b, a - b); }

bool gather_exits(Context *ctx, ExitGathering *gathering, const Vertex *v, UInt place) {
    if (!gathering->table && !(gathering->table = allocate(ctx, TABLE_SLOTS, sizeof(uint16_t))))
        return false;
    UInt keys[2];
    find_keys(gathering, v, keys);
    const Surface *surface = &v->surface;
    FOR_LANES (k, v->active) {
        uint32_t number;
        const Rgb beta = v_lane(&v->paths->beta, k);
        if (!find_cell(ctx, gathering, (uint64_t)keys[1][k] << 32 | keys[0][k], &number) ||
            !LIST_PUSH(ctx, &gathering->exits,
                       (Exit){{beta[0], beta[1], beta[2]}, (uint16_t)number, (uint16_t)place[k]}))
            return false;
        ExitCell *cell = &gathering->made.cells.items[number];
        const Vec3 p = v_lane(&surface->position, k),
                   sum = gathering->keys.items[number].sum += sum3(beta) * p;
        const bool is_first = cell->shading[3] == 0;
        cell->shading += sum3(beta) * (v_lane(&surface->shading, k) + (Vec3){0, 0, 0, 1});
        const Vec3 mean = sum / cell->shading[3];
        if (is_first || distance2(p, mean) < distance2(cell->position, mean))
            *cell = (ExitCell){p + (Vec3){0, 0, 0, surface->error[k]},
                               v_lane(&surface->geometric, k) + (Vec3){0, 0, 0, surface->bulge[k]},
                               cell->shading, v->bsdf->material->index, v->paths->medium[k]};
    }
    return true;
}

/* One share for each cell that these ends lie in. `sums` has a zero for each cell. */
static void merge_exits(const Exit *first, const Exit *end, float per_path, Rgb *sums,
                        ExitCells *exits) {
    for (const Exit *exit = first; exit < end; exit++)
        sums[exit->cell] += load3(exit->beta);
    for (const Exit *exit = first; exit < end; exit++) {
        const Rgb beta = per_path * sums[exit->cell];
        sums[exit->cell] = BLACK;
        if (!is_black(beta))
            exits->shares.items[exits->shares.count++] = (ExitShare){
                {float_to_half(beta[0]), float_to_half(beta[1]), float_to_half(beta[2])},
                exit->cell};
    }
}

bool finish_exit_cells(Context *ctx, ExitGathering *gathering, ExitCells *exits) {
    const size_t count = gathering->exits.count;
    if (count == 0)
        return true;
    *exits = gathering->made, gathering->made = (ExitCells){0};
    SCOPED_MEMORY Exit *sorted = allocate_lines(ctx, count * sizeof(Exit));
    SCOPED_MEMORY Rgb *sums = allocate(ctx, exits->cells.count, sizeof(Rgb));
    if (!sorted || !sums || !reallocate(ctx, &exits->shares.items, count, sizeof(ExitShare)))
        return false;
    uint32_t ends[TILE_PIXELS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ends[gathering->exits.items[i].place + 1]++;
    for (size_t place = 0; place < TILE_PIXELS; place++)
        ends[place + 1] += ends[place];
    for (size_t i = 0; i < count; i++)
        sorted[ends[gathering->exits.items[i].place]++] = gathering->exits.items[i];
    for (size_t place = 0; place < TILE_PIXELS; place++) {
        merge_exits(sorted + (place ? ends[place - 1] : 0), sorted + ends[place],
                    1 / (float)gathering->paths, sums, exits);
        exits->starts[place + 1] = (uint32_t)exits->shares.count;
    }
    gathering->exits.count = gathering->keys.count = 0;
    memset(gathering->table, 0, TABLE_SLOTS * sizeof(uint16_t));
    return LIST_TRIM(ctx, &exits->shares) && LIST_TRIM(ctx, &exits->cells);
}

/* The mean normal is a little short, and the throughput keeps that. */
void shade_exit_cells(const World *world, const ExitCells *exits, CellShader *shade, void *state) {
    const float *cells = (const float *)exits->cells.items;
    Paths paths = {0};
    Vertex v;
    v.world = world, v.paths = &paths, v.depth = 1, v.is_first = false, v.mode = RADIANCE;
    for (uint32_t first = 0; first < exits->cells.count; first += LANES) {
        const Mask lanes = first_lanes(exits->cells.count - first);
        const UInt cell = first + ((UInt)lanes & lane_numbers()),
                   at = cell * (uint32_t)(sizeof(ExitCell) / 4);
        const Float4 position = gather4(cells + offsetof(ExitCell, position) / 4, at),
                     geometric = gather4(cells + offsetof(ExitCell, geometric) / 4, at),
                     shading = gather4(cells + offsetof(ExitCell, shading) / 4, at),
                     names = gather4(cells + offsetof(ExitCell, material) / 4, at);
        const Float size = v_length(v_of(shading));
        v.surface.position = v_of(position), v.surface.error = position.w;
        v.surface.geometric = v_of(geometric), v.surface.bulge = geometric.w;
        v.surface.shading = v_scale(v_of(shading), 1 / size);
        paths.beta = v_fill(size / shading.w), paths.medium = (UInt)names.y;
        paths.ray.direction = v_negate(v.surface.geometric);
        FOR_VALUES (same, (UInt)names.x, lanes & (size > 0)) {
            v.active = same;
            face_outwards(&v, world->scene->materials.items[((UInt)names.x)[first_lane(same)]]);
            shade(state, &v, cell);
        }
    }
}
