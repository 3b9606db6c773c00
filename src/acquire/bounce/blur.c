#include "acquire/bounce/blur.h"

#include "base/jobs/parallel.h"

enum { COLUMNS_PER_STEP = 64, ROUNDS = 2 };

typedef struct {
    Vec3 *pixels;
    Size size;
    float feedback;
    const Vec2 *edges;
} Blur;

static bool blur_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Blur *b = job;
    const size_t first = y * b->size.width, last = first + b->size.width - 1;
    for (size_t i = first + 1; i <= last; i++)
        b->pixels[i] =
            lerp(b->pixels[i], b->pixels[i - 1], b->feedback * (b->edges ? b->edges[i].x : 1));
    for (size_t i = last; i > first; i--)
        b->pixels[i - 1] =
            lerp(b->pixels[i - 1], b->pixels[i], b->feedback * (b->edges ? b->edges[i].x : 1));
    return true;
}

static bool blur_columns(Context *ctx, void *job, size_t step) {
    (void)ctx;
    const Blur *b = job;
    const size_t width = b->size.width, left = step * COLUMNS_PER_STEP,
                 right = min_size(left + COLUMNS_PER_STEP, width);
    for (size_t y = 1; y < b->size.height; y++)
        for (size_t i = y * width + left; i < y * width + right; i++)
            b->pixels[i] = lerp(b->pixels[i], b->pixels[i - width],
                                b->feedback * (b->edges ? b->edges[i].y : 1));
    for (size_t y = b->size.height - 1; y > 0; y--)
        for (size_t i = y * width + left; i < y * width + right; i++)
            b->pixels[i - width] = lerp(b->pixels[i - width], b->pixels[i],
                                        b->feedback * (b->edges ? b->edges[i].y : 1));
    return true;
}

bool blur(Context *ctx, Vec3 *pixels, Size size, float width, const Vec2 *edges) {
    Blur job = {pixels, size, expf(-sqrtf(2 * ROUNDS) / width), edges};
    for (int pass = 0; pass < ROUNDS; pass++)
        if (!parallel_for(ctx, NO_PROGRESS, size.height, blur_row, &job) ||
            !parallel_for(ctx, NO_PROGRESS, divide_up(size.width, COLUMNS_PER_STEP), blur_columns,
                          &job))
            return false;
    return true;
}
