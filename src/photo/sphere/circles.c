/* A Hough transform for one octave of radii, at each level of a pyramid. */
#include "photo/sphere/search.h"

#include "base/jobs/parallel.h"

enum { RADII = 8, ANGLES = 32, MARGIN = 2 * LEAST_RADIUS };

/* A slope of log brightness counts fully once it is well above this. */
static const float FAINT_EDGE = 0.05f;

/* Of a photograph's mean. Darker pixels are mostly noise. */
static const float DARK = 0.05f;

/* Declare it SCOPED(level_free). */
typedef struct {
    Size size;
    size_t stride;
    Vec2 *edges; /* With a margin. Each has twice its normal's angle, so opposite ones agree. */
    float *scores;
    uint8_t *radii; /* The best at each centre. */
} Level;

static void level_free(Level *level) {
    free(level->edges);
    free(level->scores);
    free(level->radii);
}

static Vec2 *edge_at(const Level *level, size_t x, size_t y) {
    return level->edges + (y + MARGIN) * level->stride + x + MARGIN;
}

static void add_edges(const Level *level, const Grey *photograph, float share, float *logs) {
    const size_t width = level->size.width;
    for (size_t i = 0; i < pixel_count(level->size); i++)
        logs[i] = logf(photograph->values[i] + DARK * photograph->mean);
    for (size_t y = 1; y + 1 < level->size.height; y++)
        for (size_t x = 1; x + 1 < width; x++) {
            const float *row = logs + y * width + x, *above = row - width, *below = row + width;
            const float dx =
                            (above[1] - above[-1] + 2 * (row[1] - row[-1]) + below[1] - below[-1]) /
                            8,
                        dy = (below[-1] - above[-1] + 2 * (*below - *above) + below[1] - above[1]) /
                             8;
            const float scale = share / (dx * dx + dy * dy + square(FAINT_EDGE));
            Vec2 *edge = edge_at(level, x, y);
            edge->x += scale * (dx * dx - dy * dy), edge->y += scale * 2 * dx * dy;
        }
}

static float radius_of(int k) { return LEAST_RADIUS * exp2f((float)k / RADII); }

static bool score_row(Context *ctx, void *job, size_t y) {
    const Level *level = job;
    const size_t width = level->size.width;
    SCOPED_MEMORY float *sums = allocate(ctx, width, sizeof(float));
    for (int k = 0; sums && k < RADII; k++) {
        memset(sums, 0, width * sizeof(float));
        for (int a = 0; a < ANGLES; a++) {
            const float angle = 2 * PI * (float)a / ANGLES;
            const Vec2 offset = polar(radius_of(k), angle), normal = polar(1.f / ANGLES, 2 * angle);
            const Vec2 *edges =
                edge_at(level, 0, y) + lrintf(offset.y) * (long)level->stride + lrintf(offset.x);
            for (size_t x = 0; x < width; x++)
                sums[x] += edges[x].x * normal.x + edges[x].y * normal.y;
        }
        for (size_t x = 0, i = y * width; x < width; x++, i++)
            if (sums[x] > level->scores[i])
                level->scores[i] = sums[x], level->radii[i] = (uint8_t)k;
    }
    return sums != NULL;
}

static bool is_peak(const Grey *scores, float least_edge, int x, int y) {
    const float own = grey_pixel(scores, x, y);
    bool is_highest = own > least_edge;
    for (int k = 0; is_highest && k < 25; k++)
        is_highest = grey_pixel(scores, x + k % 5 - 2, y + k / 5 - 2) <= own;
    return is_highest;
}

static bool search_level(Context *ctx, const Greys *photographs, float bin, float least_edge,
                         Circles *circles) {
    const Size size = photographs->items->size;
    const size_t stride = size.width + 2 * MARGIN;
    SCOPED(level_free)
    Level level = {size, stride, allocate(ctx, stride * (size.height + 2 * MARGIN), sizeof(Vec2)),
                   allocate(ctx, pixel_count(size), sizeof(float)),
                   allocate(ctx, pixel_count(size), 1)};
    SCOPED_MEMORY float *logs = allocate(ctx, pixel_count(size), sizeof(float));
    if (!level.edges || !level.scores || !level.radii || !logs)
        return false;
    for (size_t i = 0; i < photographs->count; i++)
        add_edges(&level, &photographs->items[i], 1 / (float)photographs->count, logs);
    bool ok = parallel_for(ctx, NO_PROGRESS, size.height, score_row, &level);
    for (int y = 0, i = 0; y < (int)size.height; y++)
        for (int x = 0; ok && x < (int)size.width; x++, i++)
            if (is_peak(&(Grey){size, level.scores}, least_edge, x, y)) {
                const Outline outline = {{(float)x + 0.5f, (float)y + 0.5f},
                                         radius_of(level.radii[i])};
                ok = LIST_PUSH(ctx, circles,
                               (Circle){outline_without(outline, (Vec2){0}, bin), level.scores[i]});
            }
    return ok;
}

static bool search_from(Context *ctx, const Greys *photographs, float bin, float least_edge,
                        Circles *circles) {
    const Size size = photographs->items->size;
    SCOPED(greys_free) Greys halved = {0};
    return min_size(size.width, size.height) < MARGIN ||
           (search_level(ctx, photographs, bin, least_edge, circles) &&
            greys_halve(ctx, photographs, &halved) &&
            search_from(ctx, &halved, 2 * bin, least_edge, circles));
}

static int most_complete_first(const void *a, const void *b) {
    const float first = ((const Circle *)a)->edge, second = ((const Circle *)b)->edge;
    return (first < second) - (first > second);
}

bool find_circles(Context *ctx, const Greys *photographs, float least_edge, Circles *circles) {
    if (!search_from(ctx, photographs, 1, least_edge, circles))
        return false;
    if (circles->count > 1)
        qsort(circles->items, circles->count, sizeof(Circle), most_complete_first);
    return true;
}
