/* A sphere has many circles: the horizon or a window that it mirrors, and the ring that it stands
 * on. Its outline alone is where one surface hides another. So the contrast across it is sharp, and
 * changes from lamp to lamp, while that of paint or of a reflection stays much the same. */
#include "photo/sphere/highlight.h"

#include "base/jobs/parallel.h"
#include "image/compare.h"

enum {
    ANGLES = 64,
    SEARCHED_RADIUS = 40,
    CENTRE_STEPS = 8,
    CENTRES = 2 * CENTRE_STEPS + 1,
    MOST_RADII = 128
};

/* Of the search, in radii of the first circle. */
static const float SMALLEST = 0.6f, LARGEST = 1.6f, FARTHEST = 0.28f;

/* How much a steady contrast counts, beside one that changes. */
static const float STEADY_SHARE = 0.02f;

/* This share of a photograph's median keeps its noise from passing for contrast. */
static const float DARK = 0.15f;

/* An edge is compared with what lies this many steps to each side. A step is in pixels. */
enum { FLANK = 4 };
static const float STEP = 0.7f;

/* At last it is compared with less, in pixels, so that what the rim mirrors cannot draw it in. */
static const float NEAR_FLANK = 1.3f;

/* At each pixel, the xx, xy and yy of the covariance of the photographs' gradients of contrast. */
typedef struct {
    Size size;
    Vec3 *tensors;
    Vec2 units[ANGLES];
} Edges;

static float dark_level(const Grey *photograph, const Outline *outline) {
    enum { SIDE = 15 };
    float values[SIDE * SIDE];
    for (int k = 0; k < SIDE * SIDE; k++) {
        const int column = k % SIDE, row = k / SIDE;
        values[k] = grey_at(photograph,
                            outline_point(outline, (Vec2){2.4f * (float)column / (SIDE - 1) - 1.2f,
                                                          2.4f * (float)row / (SIDE - 1) - 1.2f}));
    }
    return DARK * percentile(values, COUNT_OF(values), 0.5) + 0.01f * photograph->mean;
}

/* The gradients lie on the pixels' corners, where each is of the four pixels that meet.  */
static bool find_edges(Context *ctx, const Greys *photographs, const Outline *outline,
                       Edges *edges) {
    const Size size = edges->size = photographs->items->size;
    const float share = 1 / (float)photographs->count;
    SCOPED_MEMORY Vec3 *means = allocate(ctx, pixel_count(size), sizeof(Vec3));
    if (!means || !(edges->tensors = allocate(ctx, pixel_count(size), sizeof(Vec3))))
        return false;
    for (const Grey *own = photographs->items; own < photographs->items + photographs->count;
         own++) {
        const float dark = 4 * dark_level(own, outline);
        for (size_t y = 1; y < size.height; y++)
            for (size_t i = y * size.width + 1; i < (y + 1) * size.width; i++) {
                const float *below = own->values + i, *above = below - size.width;
                const float scale = 1 / (above[-1] + above[0] + below[-1] + below[0] + dark),
                            dx = scale * (above[0] + below[0] - above[-1] - below[-1]),
                            dy = scale * (below[-1] + below[0] - above[-1] - above[0]);
                edges->tensors[i] += share * (Vec3){dx * dx, dx * dy, dy * dy};
                means[i] += share * (Vec3){dx, dy};
            }
    }
    for (size_t i = 0; i < pixel_count(size); i++) {
        const Vec3 m = means[i];
        edges->tensors[i] -= (1 - STEADY_SHARE) * (Vec3){m[X] * m[X], m[X] * m[Y], m[Y] * m[Y]};
    }
    for (int k = 0; k < ANGLES; k++)
        edges->units[k] = polar(1, 2 * PI * (float)k / ANGLES);
    return true;
}

static void edges_free(Edges *edges) { free(edges->tensors); }

/* The fourth root keeps a short, strong edge from outweighing the rest. */
static float edge_round(const Edges *edges, Outline outline, float radius) {
    const size_t width = edges->size.width;
    float sum = 0, seen = 0;
    outline.radius = radius;
    for (int k = 0; k < ANGLES; k++) {
        const Vec2 n = edges->units[k], at = outline_point(&outline, n);
        if (!(at.x >= 1 && at.y >= 1 && at.x < (float)width - 1 &&
              at.y < (float)edges->size.height - 1))
            continue;
        const Vec3 *above = edges->tensors + (size_t)at.y * width + (size_t)at.x,
                   *below = above + width;
        const float across = at.x - floorf(at.x);
        const Vec3 tensor = lerp(lerp(above[0], above[1], across), lerp(below[0], below[1], across),
                                 at.y - floorf(at.y));
        sum += sqrtf(safe_sqrt(dot(tensor, (Vec3){n.x * n.x, 2 * n.x * n.y, n.y * n.y})));
        seen++;
    }
    return sum / max_f(seen, 0.5f * ANGLES);
}

static float sharpness(float before, float own, float after) { return own - (before + after) / 2; }

static float sharpness_of(const Edges *edges, Outline outline, float flank) {
    return sharpness(edge_round(edges, outline, outline.radius - flank),
                     edge_round(edges, outline, outline.radius),
                     edge_round(edges, outline, outline.radius + flank));
}

typedef struct {
    const Edges *edges;
    Outline first;
    Outline best[CENTRES]; /* Of each row of centres. */
    float scores[CENTRES];
} Search;

static bool search_row(Context *ctx, void *job, size_t row) {
    (void)ctx;
    Search *search = job;
    const float radius = search->first.radius, gap = FARTHEST * radius / CENTRE_STEPS,
                least = SMALLEST * radius - FLANK * STEP;
    const int count =
        clamp_i((int)((LARGEST - SMALLEST) * radius / STEP) + 2 * FLANK + 1, 0, MOST_RADII);
    for (int column = 0; column < CENTRES; column++) {
        Outline outline = search->first;
        outline.centre.x += gap * (float)(column - CENTRE_STEPS);
        outline.centre.y += gap * ((float)row - CENTRE_STEPS);
        float profile[MOST_RADII];
        for (int k = 0; k < count; k++)
            profile[k] = edge_round(search->edges, outline, least + STEP * (float)k);
        for (int k = FLANK; k + FLANK < count; k++) {
            const float score = sharpness(profile[k - FLANK], profile[k], profile[k + FLANK]);
            outline.radius = least + STEP * (float)k;
            if (score > search->scores[row])
                search->scores[row] = score, search->best[row] = outline;
        }
    }
    return true;
}

static float climb(const Edges *edges, float flank, Outline *outline) {
    float best = sharpness_of(edges, *outline, flank), step = flank / 4;
    for (int tries = 0, failures = 0; tries < 200 && step > 0.03f; tries++) {
        Outline next = *outline;
        float *const numbers[] = {&next.centre.x, &next.centre.y, &next.radius};
        *numbers[tries / 2 % 3] += tries % 2 ? step : -step;
        const float score = next.radius > 2 ? sharpness_of(edges, next, flank) : 0;
        if (score > best)
            best = score, *outline = next, failures = 0;
        else if (++failures == 6)
            step /= 2, failures = 0;
    }
    return best;
}

static bool search_round(Context *ctx, const Edges *edges, Outline *outline, float *best) {
    Search search = {edges, *outline};
    if (!parallel_for(ctx, NO_PROGRESS, CENTRES, search_row, &search))
        return false;
    for (size_t row = 0; row < CENTRES; row++) {
        const float score =
            search.scores[row] > 0 ? climb(edges, FLANK * STEP, &search.best[row]) : 0;
        if (score > *best)
            *best = score, *outline = search.best[row];
    }
    return true;
}

static float distance_between(const Outline *a, const Outline *b) {
    return hypotf(a->centre.x - b->centre.x, a->centre.y - b->centre.y);
}

/* A search that ends far from its start is made again from there. */
static bool search_contour(Context *ctx, const Greys *photographs, Outline *outline) {
    SCOPED(edges_free) Edges edges = {0};
    if (!find_edges(ctx, photographs, outline, &edges))
        return false;
    float best = 0;
    for (int round = 0; round < 4; round++) {
        const Outline start = *outline;
        if (!search_round(ctx, &edges, outline, &best))
            return false;
        if (distance_between(&start, outline) < 0.08f * start.radius)
            break;
    }
    climb(&edges, NEAR_FLANK, outline);
    return true;
}

/* A large one is found in smaller pictures. */
bool find_contour(Context *ctx, const Greys *photographs, Outline *outline) {
    if (outline->radius <= SEARCHED_RADIUS)
        return search_contour(ctx, photographs, outline);
    SCOPED(edges_free) Edges edges = {0};
    SCOPED(greys_free) Greys halved = {0};
    Outline small = outline_within(*outline, (Vec2){0}, 2);
    if (!greys_halve(ctx, photographs, &halved) || !find_contour(ctx, &halved, &small))
        return false;
    *outline = outline_without(small, (Vec2){0}, 2);
    if (!find_edges(ctx, photographs, outline, &edges))
        return false;
    climb(&edges, FLANK * STEP, outline);
    return true;
}
