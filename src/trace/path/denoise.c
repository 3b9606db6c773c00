#include "trace/path/denoise.h"

/* Standard deviations in pixels, at 16 paths. */
static const float BOUNCED_WIDTH = 3.5f, DETAIL_WIDTH = 0.8f, LEAST_WIDTH = 0.5f, WIDEST = 8;
static const float WALK_WIDENING = 2.5f;
static const float FREE_PATH_WIDTH = 0.5f; /* In mean free paths. */

/* With this many paths, half of the detail in what walks bring back is taken to be real. */
static const float EVEN_PATHS = 200;

void guide_finish(Guide *guide, Vec3 eye, PixelCone cone, uint32_t paths) {
    const float hits = guide->position[3], narrow = guide->normal[3];
    if (hits == 0)
        return;
    guide->position /= hits, guide->normal /= hits;
    guide->position[3] = cone.width + cone.angle * length(guide->position - eye);
    guide->normal[3] = min_f(narrow / max_f(sum3(guide->albedo), 1e-20f), 1);
    guide->albedo /= (float)paths, guide->entering /= (float)paths, guide->leaving /= (float)paths;
}

/* Close to exp(-x), and 0 from 8 on. */
static Vec3 falloff(Vec3 x) {
    Vec3 y = positive_part(1 - x / 8);
    y *= y, y *= y;
    return y * y;
}

/* Near 0 on one smooth surface, and well above 1 across a corner or a step. */
static float difference(const Guide *own, const Guide *other, float turning) {
    const Vec3 turn = own->normal - other->normal;
    const float step = dot(own->position - other->position, own->normal) / (2 * own->position[3]);
    return turning * dot(turn, turn) + step * step;
}

/* The best width of a kernel falls slowly with the number of samples. */
static float narrowing(uint32_t paths) { return powf(16 / (float)paths, 0.2f); }

typedef struct {
    const Guide *guides;
    Vec3 per_distance2;
    float turning;
} Gaussians;

static inline Vec3 gaussian_weight(const void *filter, size_t own, size_t other, int distance2) {
    const Gaussians *g = filter;
    if (!(g->guides[other].position[3] > 0) || distance2 > DENOISE_RADIUS * (DENOISE_RADIUS + 1))
        return BLACK;
    return falloff((float)distance2 * g->per_distance2 +
                   difference(&g->guides[own], &g->guides[other], g->turning));
}

/* The neighbours that see a surface, with Gaussian weights of these widths in the four lanes. */
static void find_neighbours(const GuideImage *image, int x, int y, Vec3 widths, float turning,
                            Taps *taps) {
    const Gaussians filter = {image->guides, 0.5f / (widths * widths), turning};
    find_taps(image->size, x, y, DENOISE_RADIUS, gaussian_weight, &filter, taps);
}

/* Scales the taps, and drops those that are then zero. */
static void scale_taps(Taps *taps, Rgb scale) {
    size_t kept = 0;
    for (size_t k = 0; k < taps->count; k++) {
        taps->pixels[kept] = taps->pixels[k];
        taps->weights[kept] = taps->weights[k] * scale;
        kept += !is_black(taps->weights[kept]);
    }
    taps->count = kept;
}

/* What a narrow lobe reflects is sharp, and has little noise. What a walk brings has the most. */
static void bounced_taps(const GuideImage *image, int x, int y, const Guide *own, Taps *taps) {
    const float widening = is_black(own->entering) ? 1 : WALK_WIDENING;
    const float width = BOUNCED_WIDTH * widening * narrowing(image->paths) * (1 - own->normal[3]);
    find_neighbours(image, x, y, splat3(max_f(width, LEAST_WIDTH)), TURNING / widening, taps);
    scale_taps(taps,
               safe_divide(own->albedo, sum_taps(taps, &image->guides->albedo, sizeof(Guide))));
}

/* Its colour is noisy and smooth, so it is averaged widely. Its mean over the channels has less
 * noise, and rises sharply at every convex edge. */
Rgb denoise_returned(const GuideImage *image, uint32_t x, uint32_t y) {
    const Guide *own = &image->guides[(size_t)y * image->size.width + x];
    if (!(own->position[3] > 0) || is_black(own->entering))
        return BLACK;
    Taps taps;
    find_neighbours(image, (int)x, (int)y, (Vec3){DETAIL_WIDTH, WIDEST, WIDEST, WIDEST}, TURNING,
                    &taps);
    enum { NEAR, WIDE };
    Rgb entering[2] = {BLACK, BLACK}, leaving[2] = {BLACK, BLACK};
    for (size_t k = 0; k < taps.count; k++)
        for (int reach = NEAR; reach <= WIDE; reach++) {
            entering[reach] += taps.weights[k][reach] * image->guides[taps.pixels[k]].entering;
            leaving[reach] += taps.weights[k][reach] * image->guides[taps.pixels[k]].leaving;
        }
    const Rgb wide = safe_divide(leaving[WIDE], entering[WIDE]);
    const float detail = sum3(safe_divide(leaving[NEAR], leaving[WIDE])) /
                         max_f(sum3(safe_divide(entering[NEAR], entering[WIDE])), 1e-20f);
    const float trust = (float)image->paths / ((float)image->paths + EVEN_PATHS);
    return wide * (1 + trust * (detail - 1));
}

/* Most of a walk's noise is in how much light it brings back, and not in where it ends. So the
 * light per unit of that is averaged over less than a mean free path, which keeps shadows as the
 * material makes them. */
Vec3 subsurface_widths(const Guide *own, uint32_t paths) {
    const Rgb in_pixels = own->mean_free_path * (FREE_PATH_WIDTH / own->position[3]);
    Vec3 widths = min3(max3(in_pixels, splat3(LEAST_WIDTH)) * narrowing(paths), splat3(WIDEST));
    widths[3] = max_f(max_f(widths[0], widths[1]), max_f(widths[2], 1));
    return widths;
}

static void subsurface_taps(const GuideImage *image, int x, int y, const Guide *own, Taps *taps) {
    find_neighbours(image, x, y, subsurface_widths(own, image->paths), TURNING, taps);
    Rgb near = BLACK;
    for (size_t k = 0; k < taps->count; k++) {
        taps->weights[k] += FALLBACK_WEIGHT * taps->weights[k][3];
        near += taps->weights[k] * image->guides[taps->pixels[k]].leaving;
    }
    const Rgb returned =
        is_black(own->returned) ? denoise_returned(image, (uint32_t)x, (uint32_t)y) : own->returned;
    scale_taps(taps, safe_divide(own->entering * returned, near));
}

void denoise_taps(const GuideImage *image, Layer layer, uint32_t x, uint32_t y, Taps *taps) {
    const Guide *own = &image->guides[(size_t)y * image->size.width + x];
    taps->count = 0;
    if (layer == LAYER_BOUNCED && own->position[3] > 0)
        bounced_taps(image, (int)x, (int)y, own, taps);
    else if (own->position[3] > 0 && !is_black(own->entering))
        subsurface_taps(image, (int)x, (int)y, own, taps);
}

Rgb denoise_pixel(const GuideImage *image, Layer layer, uint32_t x, uint32_t y, const Rgb *light) {
    Taps taps;
    denoise_taps(image, layer, x, y, &taps);
    return sum_taps(&taps, light, sizeof(Rgb));
}
