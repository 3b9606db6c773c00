/* The step between two neighbours should be square to their mean normal: n_z dh + n_x = 0. In that
 * form a steep slope counts for little, so an outline does not bend what lies round it. The least
 * squares are a Poisson equation, solved by conjugate gradients with a multigrid preconditioner. */
#include "photo/fit/height.h"

#include "image/srgb.h"

enum { MOST_LEVELS = 20, MOST_STEPS = 60 };

/* Even a gap in the subject joins its two sides by this much. */
static const float LEAST_WEIGHT = 1e-4f;

static const double TOLERANCE = 1e-4;

/* Its arrays have a border of zeros, and start at the first pixel. */
typedef struct {
    Size size;
    size_t stride;
    float *memory;
    float *right, *down; /* The weights of the steps to those neighbours. */
    float *x, *b;
} Level;

typedef struct {
    Level levels[MOST_LEVELS];
    size_t count;
} Pyramid;

static void pyramid_free(Pyramid *pyramid) {
    for (size_t k = 0; k < pyramid->count; k++)
        free(pyramid->levels[k].memory);
}

static size_t padded_count(const Level *level) { return (level->size.height + 2) * level->stride; }

#define FOR_PIXELS(i, level)                                                                       \
    for (size_t y = 0; y < (level)->size.height; y++)                                              \
        for (size_t x = 0, (i) = y * (level)->stride; x < (level)->size.width; x++, (i)++)

/* The finest has three more arrays, for the conjugate gradients. */
static Level *add_level(Context *ctx, Size size, Pyramid *pyramid) {
    Level *level = &pyramid->levels[pyramid->count];
    *level = (Level){size, size.width + 1};
    const size_t count = padded_count(level);
    if (!(level->memory = allocate(ctx, count, (pyramid->count++ == 0 ? 7 : 4) * sizeof(float))))
        return NULL;
    level->right = level->memory + level->stride, level->down = level->right + count;
    level->x = level->down + count, level->b = level->x + count;
    return level;
}

static void add_step(Vec3 n, Vec3 other, float along, float *weight, float *from, float *to) {
    const float facing = is_black(n) || is_black(other) ? 0 : max_f(n[Z] + other[Z], 0) / 2;
    *weight = square(facing) + LEAST_WEIGHT;
    *from += facing * along, *to -= facing * along;
}

static void set_up(const Image *normals, Level *level) {
    const size_t width = level->size.width;
    FOR_PIXELS (i, level) {
        const Vec3 n = image_rgb(normals, y * width + x);
        if (x + 1 < width) {
            const Vec3 next = image_rgb(normals, y * width + x + 1);
            add_step(n, next, (n[X] + next[X]) / 2, &level->right[i], &level->b[i],
                     &level->b[i + 1]);
        }
        if (y + 1 < level->size.height) {
            const Vec3 next = image_rgb(normals, (y + 1) * width + x);
            add_step(n, next, -(n[Y] + next[Y]) / 2, &level->down[i], &level->b[i],
                     &level->b[i + level->stride]);
        }
    }
}

/* A step of the coarse level stands for the two that cross the same line, and is twice as long. */
static bool coarsen(Context *ctx, Pyramid *pyramid) {
    for (const Level *fine = pyramid->levels; pixel_count(fine->size) > 4; fine++) {
        const Level *coarse = add_level(ctx, halved_size(fine->size), pyramid);
        if (!coarse)
            return false;
        FOR_PIXELS (i, fine) {
            coarse->right[y / 2 * coarse->stride + x / 2] += x % 2 ? fine->right[i] / 2 : 0;
            coarse->down[y / 2 * coarse->stride + x / 2] += y % 2 ? fine->down[i] / 2 : 0;
        }
    }
    return true;
}

static inline float diagonal(const Level *level, size_t i) {
    const float *right = level->right + i, *down = level->down + i;
    return right[0] + right[-1] + down[0] + *(down - level->stride);
}

static inline float neighbours(const Level *level, const float *values, size_t i) {
    const float *right = level->right + i, *down = level->down + i, *v = values + i;
    return right[0] * v[1] + right[-1] * v[-1] + down[0] * v[level->stride] +
           *(down - level->stride) * *(v - level->stride);
}

static inline float laplacian(const Level *level, const float *values, size_t i) {
    return diagonal(level, i) * values[i] - neighbours(level, values, i);
}

/* Gauss-Seidel, on one colour of a chessboard. */
static void relax(const Level *level, size_t colour) {
    for (size_t y = 0; y < level->size.height; y++)
        for (size_t x = (y + colour) % 2, i = y * level->stride + x; x < level->size.width;
             x += 2, i += 2)
            level->x[i] =
                (level->b[i] + neighbours(level, level->x, i)) / (diagonal(level, i) + 1e-20f);
}

/* One V-cycle from x = 0. It is symmetric, as conjugate gradients need. */
static void cycle(const Pyramid *pyramid, size_t depth) {
    const Level *level = &pyramid->levels[depth], *coarse = level + 1;
    FOR_PIXELS (i, level)
        level->x[i] = 0;
    relax(level, 0), relax(level, 1);
    if (depth + 1 < pyramid->count) {
        FOR_PIXELS (i, coarse)
            coarse->b[i] = 0;
        FOR_PIXELS (i, level)
            coarse->b[y / 2 * coarse->stride + x / 2] +=
                level->b[i] - laplacian(level, level->x, i);
        cycle(pyramid, depth + 1);
        FOR_PIXELS (i, level)
            level->x[i] += coarse->x[y / 2 * coarse->stride + x / 2];
    }
    relax(level, 1), relax(level, 0);
}

static double product(const Level *level, const float *a, const float *b) {
    double sum = 0;
    FOR_PIXELS (i, level)
        sum += a[i] * b[i];
    return sum;
}

/* The finest level's b is the residual, and its x the preconditioned one. */
static bool solve(Context *ctx, const Pyramid *pyramid, float *h) {
    const Level *level = pyramid->levels;
    float *p = h + padded_count(level), *Ap = p + padded_count(level);
    double first = 0, before = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        cycle(pyramid, 0);
        const double size = product(level, level->b, level->x);
        first = step == 0 ? size : first;
        if (!(size > TOLERANCE * TOLERANCE * first))
            break;
        const float beta = step == 0 ? 0 : (float)(size / before);
        FOR_PIXELS (i, level)
            p[i] = level->x[i] + beta * p[i];
        FOR_PIXELS (i, level)
            Ap[i] = laplacian(level, p, i);
        const double curvature = product(level, p, Ap);
        const float alpha = curvature > 0 ? (float)(size / curvature) : 0;
        FOR_PIXELS (i, level)
            h[i] += alpha * p[i], level->b[i] -= alpha * Ap[i];
        before = size;
        if (!report_progress(ctx, "Finding heights",
                             log(fmin(size / first, 1)) / log(TOLERANCE * TOLERANCE)))
            return false;
    }
    return true;
}

Image *integrate_normals(Context *ctx, const Image *normals, float pixel_width) {
    SCOPED(pyramid_free) Pyramid pyramid = {0};
    Level *level = add_level(ctx, normals->size, &pyramid);
    if (!level)
        return NULL;
    set_up(normals, level);
    float *h = level->b + padded_count(level), lowest = INFINITY;
    Image *heights =
        coarsen(ctx, &pyramid) && solve(ctx, &pyramid, h) ? image_new(ctx, normals->size, 3) : NULL;
    if (!heights)
        return NULL;
    heights->is_data = true;
    FOR_PIXELS (i, level)
        lowest =
            is_black(image_rgb(normals, y * level->size.width + x)) ? lowest : min_f(h[i], lowest);
    FOR_PIXELS (i, level)
        if (!is_black(image_rgb(normals, y * level->size.width + x)))
            store3(image_pixel(heights, y * level->size.width + x),
                   splat3(pixel_width * (h[i] - lowest)));
    return heights;
}

Image *height_map(Context *ctx, const Image *heights) {
    Image *map = image_new(ctx, heights->size, 3);
    if (!map)
        return NULL;
    map->is_data = true;
    float highest = 1e-30f;
    for (size_t i = 0; i < pixel_count(map->size); i++)
        highest = max_f(*image_pixel(heights, i), highest);
    for (size_t i = 0; i < pixel_count(map->size); i++)
        store3(image_pixel(map, i), splat3(srgb_to_linear(*image_pixel(heights, i) / highest)));
    return map;
}
