#include "trace/projector/patches.h"

/* The matrix between two devices' patches takes at most 32 MB, or 173 MB with all lone pixels. */
enum { MOST_PATCHES = 2304, MOST_LONE = 3072, SMALLEST_SIDE = 3, ROUNDS = 3, NEIGHBOURS = 9 };

typedef struct {
    GPixel surface;
    Vec2 film;
    uint32_t pixels;
} Centre;

/* Patches start as the cells of a grid, and take pixels from the cells next to theirs. */
typedef struct {
    const GPixel *gbuffer;
    Size size, grid;
    float side;
    Centre *centres;
    Patches *patches;
} Clustering;

static uint32_t cell_along(size_t position, uint32_t pixels, uint32_t cells) {
    return (uint32_t)(position * cells / pixels);
}

static void find_centres(const Clustering *c) {
    memset(c->centres, 0, c->patches->count * sizeof(Centre));
    for (size_t y = 0, i = 0; y < c->size.height; y++)
        for (size_t x = 0; x < c->size.width; x++, i++) {
            Centre *centre = &c->centres[c->patches->patch_of[i]];
            const float step = 1 / (float)++centre->pixels; /* A running mean. */
            centre->surface.position = lerp(centre->surface.position, c->gbuffer[i].position, step);
            centre->surface.normal = lerp(centre->surface.normal, c->gbuffer[i].normal, step);
            centre->film.x += ((float)x - centre->film.x) * step;
            centre->film.y += ((float)y - centre->film.y) * step;
        }
}

typedef struct {
    uint32_t patch;
    float distance;
} Candidate;

/* The patches around a pixel, nearest first. Those that are absent are infinitely far. */
static void rank_patches(const Clustering *c, size_t x, size_t y, Candidate ranked[NEIGHBOURS]) {
    const int column = (int)cell_along(x, c->size.width, c->grid.width),
              row = (int)cell_along(y, c->size.height, c->grid.height);
    for (int k = 0; k < NEIGHBOURS; k++) {
        const uint32_t across = (uint32_t)(column + k % 3 - 1), down = (uint32_t)(row + k / 3 - 1);
        Candidate candidate = {0, INFINITY};
        if (across < c->grid.width && down < c->grid.height &&
            c->centres[down * c->grid.width + across].pixels > 0) {
            const Centre *centre = &c->centres[candidate.patch = down * c->grid.width + across];
            candidate.distance =
                (square((float)x - centre->film.x) + square((float)y - centre->film.y)) /
                    square(c->side) +
                surface_difference(&c->gbuffer[y * c->size.width + x], &centre->surface, c->side);
        }
        int place = k;
        for (; place > 0 && candidate.distance < ranked[place - 1].distance; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = candidate;
    }
}

static bool assign_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Clustering *c = job;
    for (size_t x = 0; x < c->size.width; x++) {
        Candidate ranked[NEIGHBOURS];
        rank_patches(c, x, y, ranked);
        c->patches->patch_of[y * c->size.width + x] = ranked[0].patch;
    }
    return true;
}

/* Gaussian weights, lowered so that a patch fades out before another takes its place. */
static bool blend_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Clustering *c = job;
    for (size_t x = 0; x < c->size.width; x++) {
        Candidate ranked[NEIGHBOURS];
        rank_patches(c, x, y, ranked);
        Blend *blend = &c->patches->blends[y * c->size.width + x];
        const float floor = 0.99f * expf(2 * (ranked[0].distance - ranked[BLEND_PATCHES].distance));
        float total = 0;
        for (int k = 0; k < BLEND_PATCHES; k++) {
            const float weight = expf(2 * (ranked[0].distance - ranked[k].distance)) - floor;
            blend->patches[k] = ranked[k].patch;
            total += blend->weights[k] = weight > 1e-4f ? weight : 0;
        }
        for (int k = 0; k < BLEND_PATCHES; k++)
            blend->weights[k] /= total;
    }
    return true;
}

typedef struct {
    float misfit;
    uint32_t pixel;
} Misfit;

static int worst_first(const void *first, const void *second) {
    const Misfit *a = first, *b = second;
    if (a->misfit != b->misfit)
        return a->misfit > b->misfit ? -1 : 1;
    return (a->pixel > b->pixel) - (a->pixel < b->pixel);
}

/* How unlike a pixel the patches are that it would take its light from. */
static float misfit_of(const Clustering *c, size_t i) {
    const GPixel *own = &c->gbuffer[i];
    const Blend *blend = &c->patches->blends[i];
    float sum = 0;
    for (int k = 0; own->footprint > 0 && k < BLEND_PATCHES; k++) {
        const GPixel *centre = &c->centres[blend->patches[k]].surface;
        const Vec3 turn = own->normal - centre->normal,
                   step = (own->position - centre->position) / (c->side * own->footprint);
        sum += blend->weights[k] * (dot(turn, turn) + min_f(dot(step, step), 30) / 50);
    }
    return sum;
}

static bool single_out(Context *ctx, Clustering *c, uint32_t lone) {
    const size_t pixels = pixel_count(c->size);
    Patches *patches = c->patches;
    SCOPED_MEMORY Misfit *ranked = allocate(ctx, pixels, sizeof(Misfit));
    if (!ranked)
        return false;
    for (uint32_t i = 0; i < pixels; i++)
        ranked[i] = (Misfit){misfit_of(c, i), i};
    qsort(ranked, pixels, sizeof(Misfit), worst_first);
    for (uint32_t k = 0; k < lone; k++)
        patches->patch_of[ranked[k].pixel] = patches->count++;
    find_centres(c);
    if (!parallel_for(ctx, NO_PROGRESS, c->size.height, blend_row, c))
        return false;
    for (uint32_t k = 0; k < lone; k++)
        patches->blends[ranked[k].pixel] = (Blend){{patches->patch_of[ranked[k].pixel]}, {1}};
    return true;
}

uint32_t lone_pixels_for(Size size, uint32_t spp) {
    const size_t earned = spp > 256 ? (spp - 256ul) * 4 / 5 : 0;
    return (uint32_t)min_size(min_size(earned, MOST_LONE), pixel_count(size) / 2);
}

static void list_members(const Clustering *c) {
    Patches *patches = c->patches;
    for (size_t m = 0; m < patches->count; m++)
        patches->starts[m + 1] = patches->starts[m] + c->centres[m].pixels;
    for (uint32_t i = 0; i < pixel_count(c->size); i++) {
        const uint32_t m = patches->patch_of[i];
        patches->members[patches->starts[m + 1] - c->centres[m].pixels--] = i;
    }
}

static uint32_t cells_along(uint32_t pixels, float side) {
    return (uint32_t)max_f(roundf((float)pixels / side), 1);
}

bool patches_new(Context *ctx, const GPixel *gbuffer, Size size, uint32_t lone, Patches *patches) {
    const size_t pixels = pixel_count(size);
    const float longest = (float)(size.width > size.height ? size.width : size.height);
    const float side =
        max_f(max_f(sqrtf((float)pixels / MOST_PATCHES), longest / MOST_PATCHES), SMALLEST_SIDE);
    const Size grid = {cells_along(size.width, side), cells_along(size.height, side)};
    *patches = (Patches){.count = grid.width * grid.height,
                         .patch_of = allocate(ctx, pixels, sizeof(uint32_t)),
                         .members = allocate(ctx, pixels, sizeof(uint32_t)),
                         .starts = allocate(ctx, pixel_count(grid) + lone + 1, sizeof(uint32_t)),
                         .blends = allocate(ctx, pixels, sizeof(Blend))};
    SCOPED_MEMORY Centre *centres = allocate(ctx, patches->count + lone, sizeof(Centre));
    if (!patches->patch_of || !patches->members || !patches->starts || !patches->blends || !centres)
        return false;

    Clustering c = {gbuffer, size, grid, side, centres, patches};
    for (size_t y = 0, i = 0; y < size.height; y++)
        for (size_t x = 0; x < size.width; x++, i++)
            patches->patch_of[i] = cell_along(y, size.height, grid.height) * grid.width +
                                   cell_along(x, size.width, grid.width);
    find_centres(&c);
    for (int round = 0; round < ROUNDS; round++) {
        if (!parallel_for(ctx, NO_PROGRESS, size.height, assign_row, &c))
            return false;
        find_centres(&c);
    }
    if (!parallel_for(ctx, NO_PROGRESS, size.height, blend_row, &c) ||
        (lone > 0 && !single_out(ctx, &c, lone)))
        return false;
    list_members(&c);
    return true;
}

void patches_free(Patches *patches) {
    free(patches->patch_of);
    free(patches->members);
    free(patches->starts);
    free(patches->blends);
}
