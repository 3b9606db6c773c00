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

Vec2 *find_edges(Context *ctx, const Rgb *direct, Size size) {
    const size_t pixels = pixel_count(size);
    double total = 0;
    for (size_t i = 0; i < pixels; i++)
        total += sum3(direct[i]) / 3;
    const float white = max_f((float)(4 * total / (double)pixels), 1e-30f);
    Vec2 *edges = allocate(ctx, pixels, sizeof(Vec2));
    for (size_t y = 0, i = 0; edges && y < size.height; y++)
        for (size_t x = 0; x < size.width; x++, i++) {
            const Rgb own = tone(direct[i], white);
            edges[i] = (Vec2){x > 0 ? edge_weight(own, tone(direct[i - 1], white)) : 0,
                              y > 0 ? edge_weight(own, tone(direct[i - size.width], white)) : 0};
        }
    return edges;
}

static void match_totals(const Grid *grid, const Rgb *totals, float least, Rgb *picture,
                         Rgb *gains) {
    memset(gains, 0, grid_count(grid) * sizeof(Rgb));
    for (size_t i = 0; i < pixel_count(grid->pixels); i++)
        gains[grid_square(grid, i)] += picture[i];
    for (size_t b = 0; b < grid_count(grid); b++)
        gains[b] = safe_divide(max3(totals[b], splat3(least)), gains[b]);
    for (size_t i = 0; i < pixel_count(grid->pixels); i++)
        picture[i] *= gains[grid_square(grid, i)];
}

/* Each round restores the blocks' totals, then blurs away the steps that this leaves. */
Rgb *guided_picture(Context *ctx, const Vec2 *edges, const Grid *grid, const Rgb *totals) {
    SCOPED_MEMORY Rgb *picture = allocate(ctx, pixel_count(grid->pixels), sizeof(Rgb));
    SCOPED_MEMORY Rgb *gains = allocate(ctx, grid_count(grid), sizeof(Rgb));
    if (!picture || !gains)
        return NULL;
    float least = 1e-20f;
    for (size_t b = 0; b < grid_count(grid); b++)
        least = max_f(1e-4f * largest(totals[b]), least);
    for (size_t i = 0; i < pixel_count(grid->pixels); i++)
        picture[i] = WHITE;
    for (int round = 0; round < SMOOTHING_ROUNDS; round++) {
        match_totals(grid, totals, least, picture, gains);
        if (!blur(ctx, picture, grid->pixels, (float)grid->step * powf(0.75f, (float)round + 1),
                  edges))
            return NULL;
    }
    return TAKE(picture);
}
