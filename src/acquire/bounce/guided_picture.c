/* Bounced light is measured for whole blocks of the projector. The dual picture of the direct light
 * is sharp, and shows where within a block one surface ends. */
#include "acquire/bounce/bounce.h"

#include "acquire/bounce/blur.h"
#include "base/memory.h"

enum { SMOOTHING_ROUNDS = 6 };

/* A difference of tone up to NOISE is ignored. Past it, the blur falls by e for each EDGE. */
static const float NOISE = 0.05f, EDGE = 0.2f;

/* Square roots even out shot noise. */
static Rgb tone(Rgb light, float white) { return sqrt3(min3(light / white, WHITE)); }

static float edge_weight(Rgb a, Rgb b) { return expf(-max_f(sum3(abs3(a - b)) - NOISE, 0) / EDGE); }

Vec2 *find_edges(Context *ctx, const Image *direct) {
    const Size size = direct->size;
    const size_t pixels = pixel_count(size);
    double total = 0;
    for (size_t i = 0; i < pixels; i++)
        total += sum3(image_rgb(direct, i)) / 3;
    const float white = max_f((float)(4 * total / (double)pixels), 1e-30f);
    Vec2 *edges = allocate(ctx, pixels, sizeof(Vec2));
    for (size_t y = 0, i = 0; edges && y < size.height; y++)
        for (size_t x = 0; x < size.width; x++, i++) {
            const Rgb own = tone(image_rgb(direct, i), white);
            edges[i] = (Vec2){
                x > 0 ? edge_weight(own, tone(image_rgb(direct, i - 1), white)) : 0,
                y > 0 ? edge_weight(own, tone(image_rgb(direct, i - size.width), white)) : 0};
        }
    return edges;
}

static void match_totals(const Grid *grid, const Rgb *totals, float least, const Rgb *guide,
                         Rgb *ratios, Rgb *gains) {
    memset(gains, 0, grid_count(grid) * sizeof(Rgb));
    FOR_GRID_RUNS (run, grid)
        for (size_t i = run.first; i < run.end; i++)
            gains[run.square] += guide[i] * ratios[i];
    for (size_t b = 0; b < grid_count(grid); b++)
        gains[b] = safe_divide(max3(totals[b], splat3(least)), gains[b]);
    FOR_GRID_RUNS (run, grid)
        for (size_t i = run.first; i < run.end; i++)
            ratios[i] *= gains[run.square];
}

/* How badly each block's total is predicted by its guide, at the ratio that its neighbours have. */
static double misprediction(Size squares, const Rgb *totals, const Rgb *guides) {
    double error = 0;
    for (size_t b = 0; b < pixel_count(squares); b++) {
        Rgb light = BLACK, guide = BLACK;
        for (size_t k = 1; k < 9; k += 2) {
            const size_t x = b % squares.width + k % 3 - 1, y = b / squares.width + k / 3 - 1;
            if (x < squares.width && y < squares.height)
                light += totals[y * squares.width + x], guide += guides[y * squares.width + x];
        }
        const Rgb off = totals[b] - guides[b] * safe_divide(light, guide);
        error += dot(off, off);
    }
    return error;
}

static void weaken(const Rgb *guide, size_t pixels, int strength, Rgb *picture) {
    for (size_t i = 0; i < pixels; i++)
        picture[i] = strength == 0 ? WHITE : strength == 1 ? sqrt3(guide[i]) : guide[i];
}

/* Glossy surfaces send the camera other light than they send the projector. So the guide is kept,
 * or weakened to its square root or to nothing, as best predicts the totals. For free(). */
static Rgb *tempered(Context *ctx, const Rgb *guide, const Grid *grid, const Rgb *totals) {
    const size_t pixels = pixel_count(grid->pixels);
    SCOPED_MEMORY Rgb *picture = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY Rgb *guides = allocate(ctx, grid_count(grid), sizeof(Rgb));
    if (!picture || !guides)
        return NULL;
    double least = INFINITY;
    int best = 0;
    for (int strength = 0; strength < 3; strength++) {
        weaken(guide, pixels, strength, picture);
        grid_totals(grid, picture, guides);
        const double error = misprediction(grid->squares, totals, guides);
        if (error < least)
            least = error, best = strength;
    }
    weaken(guide, pixels, best, picture);
    return TAKE(picture);
}

/* Each round restores the blocks' totals, then blurs away the steps that this leaves. */
Rgb *guided_picture(Context *ctx, const Rgb *full_guide, const Vec2 *edges, const Grid *grid,
                    const Rgb *totals) {
    SCOPED_MEMORY Rgb *picture = allocate(ctx, pixel_count(grid->pixels), sizeof(Rgb));
    SCOPED_MEMORY Rgb *gains = allocate(ctx, grid_count(grid), sizeof(Rgb));
    SCOPED_MEMORY Rgb *guide = tempered(ctx, full_guide, grid, totals);
    if (!picture || !gains || !guide)
        return NULL;
    float least = 1e-20f;
    for (size_t b = 0; b < grid_count(grid); b++)
        least = max_f(1e-4f * largest(totals[b]), least);
    for (size_t i = 0; i < pixel_count(grid->pixels); i++)
        picture[i] = WHITE;
    for (int round = 0; round < SMOOTHING_ROUNDS; round++) {
        match_totals(grid, totals, least, guide, picture, gains);
        if (!blur(ctx, picture, grid->pixels, (float)grid->step * powf(0.75f, (float)round + 1),
                  edges))
            return NULL;
    }
    for (size_t i = 0; i < pixel_count(grid->pixels); i++)
        picture[i] *= guide[i];
    return TAKE(picture);
}
