/* Takes the noise out of a picture of bounced light, and leaves the detail that stands above it. */
#include "trace/path/denoise.h"
#include "trace/projector/accumulator.h"

enum { RADIUS = 3 }; /* In pixels. A wider window leaves less noise, and blurs more. */

/* Detail stays only where its power is this many times that of the noise, which is itself noisy. */
static const float CAUTION = 1.5f;

typedef struct {
    Size size;
    const GPixel *gbuffer;
    Rgb *noisy, *smooth, *clean;
    Rgb *powers; /* Of the noise, and then of what smoothing has removed. */
} Denoising;

enum { NOISE, REMOVED };

static inline Vec3 biweight(const void *gbuffer, size_t own, size_t other, int distance2) {
    const GPixel *pixels = gbuffer;
    const float distance = (float)distance2 / square(RADIUS + 1) +
                           surface_difference(&pixels[own], &pixels[other], RADIUS + 1);
    return distance < 1 ? square(1 - distance) - BLACK : BLACK;
}

/* Averages the light that falls on the surface, so that its texture stays sharp. */
static bool smooth_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Denoising *d = job;
    for (size_t x = 0, i = y * d->size.width; x < d->size.width; x++, i++) {
        Taps taps;
        find_taps(d->size, (int)x, (int)y, RADIUS, biweight, d->gbuffer, &taps);
        d->smooth[i] = d->gbuffer[i].albedo *
                       safe_divide(sum_taps(&taps, d->noisy, sizeof(Rgb)),
                                   sum_taps(&taps, &d->gbuffer->albedo, sizeof(GPixel)));
        d->powers[i][REMOVED] = dot(d->noisy[i] - d->smooth[i], d->noisy[i] - d->smooth[i]);
    }
    return true;
}

/* A Wiener filter on what the smoothing removed. */
static bool restore_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Denoising *d = job;
    for (size_t x = 0, i = y * d->size.width; x < d->size.width; x++, i++) {
        Taps taps;
        find_taps(d->size, (int)x, (int)y, RADIUS, biweight, d->gbuffer, &taps);
        const Rgb power = sum_taps(&taps, d->powers, sizeof(Rgb));
        const float noise = CAUTION * power[NOISE];
        d->clean[i] = lerp(d->smooth[i], d->noisy[i],
                           power[REMOVED] > noise ? 1 - noise / power[REMOVED] : 0);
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
    SCOPED_MEMORY Rgb *powers = allocate(ctx, pixels, sizeof(Rgb));
    if (!noisy || !smooth || !clean || !powers)
        return NULL;
    for (size_t i = 0; i < pixels; i++) {
        const Rgb first = splat_sum(halves, 2 * i), second = splat_sum(halves, 2 * i + 1);
        noisy[i] = first + second;
        powers[i][NOISE] = dot(first - second, first - second);
    }
    Denoising d = {size, gbuffer, noisy, smooth, clean, powers};
    if (!parallel_for(ctx, NO_PROGRESS, size.height, smooth_row, &d) ||
        !parallel_for(ctx, NO_PROGRESS, size.height, restore_row, &d))
        return NULL;
    match_total(noisy, clean, pixels);
    return TAKE(clean);
}
