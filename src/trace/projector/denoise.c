/* Takes the noise out of a picture of bounced light, and leaves the detail that stands above it. */
#include "trace/projector/accumulator.h"

enum { RADIUS = 3, WINDOW = (2 * RADIUS + 1) * (2 * RADIUS + 1) };

/* Detail stays only where its power is this many times that of the noise, which is itself noisy. */
static const float CAUTION = 1.5f;

typedef struct {
    Size size;
    const GPixel *gbuffer;
    Rgb *noisy, *smooth, *clean;
    float *variance;
} Denoising;

typedef struct {
    size_t pixel;
    float weight;
} Neighbour;

/* A cross-bilateral window. Returns its count. */
static int neighbours_of(const Denoising *d, int x, int y, Neighbour neighbours[WINDOW]) {
    const int width = (int)d->size.width, height = (int)d->size.height;
    const GPixel *own = &d->gbuffer[(size_t)y * d->size.width + (size_t)x];
    int count = 0;
    for (int v = clamp_i(y - RADIUS, 0, y); v <= clamp_i(y + RADIUS, y, height - 1); v++)
        for (int u = clamp_i(x - RADIUS, 0, x); u <= clamp_i(x + RADIUS, x, width - 1); u++) {
            const size_t pixel = (size_t)v * d->size.width + (size_t)u;
            const float distance =
                (float)((u - x) * (u - x) + (v - y) * (v - y)) / square(RADIUS + 1) +
                surface_difference(own, &d->gbuffer[pixel], RADIUS + 1);
            if (distance < 1)
                neighbours[count++] = (Neighbour){pixel, square(1 - distance)};
        }
    return count;
}

/* Averages the light that falls on the surface, so that its texture stays sharp. */
static bool smooth_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Denoising *d = job;
    for (size_t x = 0, i = y * d->size.width; x < d->size.width; x++, i++) {
        Neighbour neighbours[WINDOW];
        Rgb light = BLACK, albedo = BLACK;
        for (int k = neighbours_of(d, (int)x, (int)y, neighbours); k-- > 0;) {
            light += neighbours[k].weight * d->noisy[neighbours[k].pixel];
            albedo += neighbours[k].weight * d->gbuffer[neighbours[k].pixel].albedo;
        }
        d->smooth[i] = d->gbuffer[i].albedo * safe_divide(light, albedo);
    }
    return true;
}

/* A Wiener filter on what the smoothing removed. */
static bool restore_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Denoising *d = job;
    for (size_t x = 0, i = y * d->size.width; x < d->size.width; x++, i++) {
        Neighbour neighbours[WINDOW];
        double removed = 0, noise = 0;
        for (int k = neighbours_of(d, (int)x, (int)y, neighbours); k-- > 0;) {
            const size_t pixel = neighbours[k].pixel;
            const Rgb detail = d->noisy[pixel] - d->smooth[pixel];
            removed += neighbours[k].weight * dot(detail, detail);
            noise += neighbours[k].weight * d->variance[pixel];
        }
        const float kept = removed > CAUTION * noise ? (float)(1 - CAUTION * noise / removed) : 0;
        d->clean[i] = lerp(d->smooth[i], d->noisy[i], kept);
    }
    return true;
}

static void match_total(const Rgb *wanted, Rgb *pixels, size_t count) {
    for (int c = 0; c < 3; c++) {
        double wanted_total = 0, total = 0;
        for (size_t i = 0; i < count; i++) {
            wanted_total += wanted[i][c];
            total += pixels[i][c];
        }
        for (size_t i = 0; i < count; i++)
            pixels[i][c] = total > 0 ? (float)(pixels[i][c] * wanted_total / total) : wanted[i][c];
    }
}

Rgb *denoise(Context *ctx, const SplatBuffer *halves, const GPixel *gbuffer, Size size) {
    const size_t pixels = pixel_count(size);
    SCOPED_MEMORY Rgb *noisy = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY Rgb *smooth = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY Rgb *clean = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY float *variance = allocate(ctx, pixels, sizeof(float));
    if (!noisy || !smooth || !clean || !variance)
        return NULL;
    for (size_t i = 0; i < pixels; i++) {
        const Rgb first = splat_sum(halves, 2 * i), second = splat_sum(halves, 2 * i + 1);
        noisy[i] = first + second;
        variance[i] = dot(first - second, first - second);
    }
    Denoising d = {size, gbuffer, noisy, smooth, clean, variance};
    if (!parallel_for(ctx, NO_PROGRESS, size.height, smooth_row, &d) ||
        !parallel_for(ctx, NO_PROGRESS, size.height, restore_row, &d))
        return NULL;
    match_total(noisy, clean, pixels);
    return TAKE(clean);
}
