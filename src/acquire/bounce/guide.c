/* Finds the guide: what the dual's bounced light would be if every surface were matte. */
#include "acquire/bounce/bounce.h"

#include "acquire/bounce/blur.h"
#include "base/memory.h"

/* Direct light below this share of white is too noisy to move bounced light by. A projector pixel
 * is well covered by this share of its due of camera pixels. */
static const float DIM = 0.01f, WELL_COVERED = 0.4f;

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
