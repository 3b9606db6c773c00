#include "acquire/guide.h"

#include "acquire/blur.h"
#include "image/compare.h"

enum { SMOOTHING_ROUNDS = 6 };

#define TUNE(name, value) (getenv(name) ? (float)atof(getenv(name)) : (value))

static Rgb tone(Rgb light, float white) {
    const Rgb unit = min3(light / white, WHITE);
    return (Rgb){safe_sqrt(unit[0]), safe_sqrt(unit[1]), safe_sqrt(unit[2])};
}

bool guide_new(Context *ctx, const Rgb *direct, Size size, Guide *guide) {
    const size_t pixels = pixel_count(size);
    guide->edges = allocate(ctx, pixels, sizeof(Vec2));
    guide->texture = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY Rgb *tones = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY Rgb *lit = allocate(ctx, pixels, sizeof(Rgb));
    if (!guide->edges || !guide->texture || !tones || !lit)
        return false;
    double total = 0;
    for (size_t i = 0; i < pixels; i++)
        total += sum3(direct[i]) / 3;
    const float white = max_f((float)(4 * total / (double)pixels), 1e-30f);
    for (size_t i = 0; i < pixels; i++)
        tones[i] = tone(direct[i], white);
    const float k = TUNE("EK", 3), dead = TUNE("ED", 0.05f);
    for (size_t i = 0; i < pixels; i++) {
        const float left = i % size.width ? sum3(abs3(tones[i] - tones[i - 1])) : 0;
        const float up = i >= size.width ? sum3(abs3(tones[i] - tones[i - size.width])) : 0;
        guide->edges[i] = (Vec2){expf(-k * max_f(left - dead, 0)), expf(-k * max_f(up - dead, 0))};
    }
    /* texture */
    for (size_t i = 0; i < pixels; i++) {
        const float seen = clamp_f(sum3(direct[i]) / (0.03f * white), 0, 1);
        lit[i] = splat3(seen);
        tones[i] = seen * min3(max3(direct[i], BLACK), splat3(white));
    }
    const float width = TUNE("TW", 0.02f) * sqrtf((float)pixels), gamma = TUNE("TG", 0);
    if (!blur(ctx, lit, size, width, NULL) || !blur(ctx, tones, size, width, NULL))
        return false;
    for (size_t i = 0; i < pixels; i++) {
        const float seen = clamp_f(sum3(direct[i]) / (0.03f * white), 0, 1);
        const Rgb ratio = min3(
            max3(safe_divide(min3(direct[i], splat3(white)) * lit[i], tones[i]), splat3(0.05f)),
            splat3(3));
        guide->texture[i] =
            lerp(WHITE, (Rgb){powf(ratio[0], gamma), powf(ratio[1], gamma), powf(ratio[2], gamma)},
                 seen);
    }
    return true;
}

void guide_free(Guide *guide) {
    free(guide->edges);
    free(guide->texture);
}

/* Scales each square of `smooth`, so that with the texture it has its total. */
static void match_totals(const Guide *guide, const Grid *grid, const Rgb *totals, float least,
                         Rgb *smooth, Rgb *sums) {
    memset(sums, 0, grid_count(grid) * sizeof(Rgb));
    for (size_t i = 0; i < pixel_count(grid->pixels); i++)
        sums[grid_square(grid, i)] += smooth[i] * guide->texture[i];
    for (size_t b = 0; b < grid_count(grid); b++)
        sums[b] = safe_divide(max3(totals[b], splat3(least)), sums[b]);
    for (size_t i = 0; i < pixel_count(grid->pixels); i++)
        smooth[i] *= sums[grid_square(grid, i)];
}

Rgb *guided_picture(Context *ctx, const Guide *guide, const Grid *grid, const Rgb *totals) {
    const size_t pixels = pixel_count(grid->pixels);
    SCOPED_MEMORY Rgb *picture = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY Rgb *sums = allocate(ctx, grid_count(grid), sizeof(Rgb));
    if (!picture || !sums)
        return NULL;
    float least = 1e-20f;
    for (size_t b = 0; b < grid_count(grid); b++)
        least = max_f(1e-4f * largest(totals[b]), least);
    for (size_t i = 0; i < pixels; i++)
        picture[i] = WHITE;
    const int rounds = (int)TUNE("SR", SMOOTHING_ROUNDS);
    for (int round = 0; round < rounds; round++) {
        match_totals(guide, grid, totals, least, picture, sums);
        const float width =
            (float)grid->step * TUNE("SW", 0.7f) * powf(TUNE("SD", 0.75f), (float)round);
        if (!blur(ctx, picture, grid->pixels, width, guide->edges))
            return NULL;
    }
    for (size_t i = 0; i < pixels; i++)
        picture[i] *= guide->texture[i];
    return TAKE(picture);
}
