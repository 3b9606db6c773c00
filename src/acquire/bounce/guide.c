/* Bounced light is measured for whole blocks of the projector. The dual picture of the direct light
 * is sharp, and shows where within a block one surface ends. */
#include "acquire/bounce/bounce.h"

#include "acquire/bounce/blur.h"
#include "base/memory.h"

enum { SMOOTHING_ROUNDS = 6 };

/* A difference of tone up to NOISE is ignored. Past it, the blur falls by e for each EDGE. */
static const float NOISE = 0.05f, EDGE = 0.2f;

/* Direct light below this share of white is too noisy to move bounced light by. A projector pixel
 * is well covered by this share of its due of camera pixels. */
static const float DIM = 0.01f, WELL_COVERED = 0.4f;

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

/* A pixel of the picture at twice the size, by bilinear interpolation. */
static Rgb doubled(const Rgb *picture, Size size, size_t x, size_t y) {
    const size_t u = (size_t)clamp_i((int)(x / 2) + (x % 2 ? 1 : -1), 0, (int)size.width - 1),
                 v = (size_t)clamp_i((int)(y / 2) + (y % 2 ? 1 : -1), 0, (int)size.height - 1);
    const Rgb *near = picture + y / 2 * size.width, *far = picture + v * size.width;
    return lerp(lerp(near[x / 2], near[u], 0.25f), lerp(far[x / 2], far[u], 0.25f), 0.25f);
}

/* Replaces each pixel with its mean over its weight, which is the fourth lane. Where it has little
 * weight, it takes the rest from the picture at half the size. */
static bool fill_in(Context *ctx, Rgb *picture, Size size, Rgb empty) {
    const Grid half = grid_of(size, 2);
    const bool is_last = pixel_count(size) == 1;
    SCOPED_MEMORY Rgb *coarse = allocate(ctx, grid_count(&half), sizeof(Rgb));
    if (!coarse)
        return false;
    empty[3] = 1;
    grid_totals(&half, picture, coarse);
    for (size_t i = 0; i < grid_count(&half); i++)
        coarse[i] = is_last ? empty : coarse[i] / 2;
    if (!is_last &&
        !(blur(ctx, coarse, half.squares, 0.7f, NULL) && fill_in(ctx, coarse, half.squares, empty)))
        return false;
    for (size_t y = 0, i = 0; y < size.height; y++)
        for (size_t x = 0; x < size.width; x++, i++) {
            const float lacking = max_f(1 - picture[i][3], 0);
            if (lacking > 0)
                picture[i] += lacking * doubled(coarse, half.squares, x, y);
            picture[i] /= picture[i][3];
        }
    return true;
}

/* Where direct light is a small part, as on a glossy wall, the rest may come from anywhere. */
static float trust_in(Rgb direct, Rgb rest) {
    static const float LEAST = 0.2f, ENOUGH = 0.45f;
    return clamp_f((sum3(direct) / max_f(sum3(direct + rest), 1e-30f) - LEAST) / (ENOUGH - LEAST),
                   0, 1);
}

Rgb *find_guide(Context *ctx, const Session *session, const Term *direct, const Image *lit) {
    const size_t pixels = pixel_count(session->camera), sources = pixel_count(session->projector);
    SCOPED_IMAGE Image *bounced = image_new(ctx, session->camera, 3);
    SCOPED_IMAGE Image *weights = image_new(ctx, session->camera, 3);
    SCOPED_IMAGE Image *moved = image_new(ctx, session->projector, 3);
    SCOPED_IMAGE Image *cover = image_new(ctx, session->projector, 3);
    SCOPED_MEMORY Rgb *guide = allocate(ctx, sources, sizeof(Rgb));
    if (!bounced || !weights || !moved || !cover || !guide)
        return NULL;
    Rgb mean = BLACK;
    for (size_t j = 0; j < pixels; j++) {
        const Rgb own = image_rgb(lit, j), rest = image_rgb(session->flood, j) - own,
                  weight = trust_in(own, rest) * max3(own, BLACK) /
                           (own * own + square(DIM * session->white));
        store3(image_pixel(weights, j), weight);
        store3(image_pixel(bounced, j), weight * rest);
        mean += rest / (float)pixels;
    }
    if (!multiply_direct(ctx, session, direct, true, bounced, moved) ||
        !multiply_direct(ctx, session, direct, true, weights, cover))
        return NULL;
    const float enough = WELL_COVERED * (float)pixels / (float)sources;
    for (size_t i = 0; i < sources; i++) {
        const Rgb own = max3(image_rgb(cover, i), BLACK);
        const float weight = min_f(-largest(-own) / enough, 1);
        guide[i] = weight * safe_divide(image_rgb(moved, i), own), guide[i][3] = weight;
    }
    const Rgb least = splat3(0.1f * max_f(sum3(mean) / 3, 0) + 1e-3f * session->white);
    if (!blur(ctx, guide, session->projector, 1, NULL))
        return NULL;
    for (size_t i = 0; i < sources; i++)
        image_pixel(cover, i)[0] = guide[i][3];
    if (!fill_in(ctx, guide, session->projector, least))
        return NULL;
    for (size_t i = 0; i < sources; i++)
        guide[i] = max3(guide[i], BLACK) + least, guide[i][3] = image_pixel(cover, i)[0];
    return TAKE(guide);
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
    for (int trial = 0; trial <= 3; trial++) { /* The last only draws the best again. */
        const int strength = trial < 3 ? trial : best;
        for (size_t i = 0; i < pixels; i++)
            picture[i] = strength == 0 ? WHITE : strength == 1 ? sqrt3(guide[i]) : guide[i];
        grid_totals(grid, picture, guides);
        const double error = misprediction(grid->squares, totals, guides);
        if (error < least)
            least = error, best = strength;
    }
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
