/* Lobes never meet exactly, so the cover that they give the projector has a fine ripple, which a
 * dual would show as moire or stripes. The true cover of one surface is smooth. */
#include "acquire/decode/lobe_map.h"

#include "acquire/bounce/blur.h"
#include "acquire/bounce/bounce.h"
#include "base/math/isa.h"

enum { RADIUS = 3 };

/* Pixels are evened out together if their cover and their brightness are within these fractions. */
static const float LIKE_COVER = 1, LIKE_BRIGHTNESS = 0.12f;

typedef struct {
    Size size;
    float *cover, *brightness; /* The second is the mean of the lobes that cover a pixel. */
    float *gains;
} Evening;

static inline float likeness(const float *cover, const float *level, ptrdiff_t offset) {
    const float mean = (cover[offset] + cover[0]) / 2;
    return 1 - square((cover[offset] - cover[0]) / (LIKE_COVER * mean + 1e-20f)) -
           square((level[offset] - level[0]) / (LIKE_BRIGHTNESS * level[0] + 1e-20f));
}

/* A neighbour counts only if the opposite one does, which keeps the slope at an outline. */
HOT_LOOP(void, add_neighbours,
         (const Evening *e, size_t first, size_t count, ptrdiff_t offset, float *sums,
          float *weights),
         e, first, count, offset, sums, weights) {
    const float *cover = e->cover + first, *level = e->brightness + first;
#pragma omp simd
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
        const float weight = max_f(
            min_f(likeness(cover + i, level + i, offset), likeness(cover + i, level + i, -offset)),
            0);
        sums[i] += weight * (cover[i + offset] + cover[i - offset]), weights[i] += 2 * weight;
    }
}

static bool even_row(Context *ctx, void *job, size_t y) {
    const Evening *e = job;
    const size_t width = e->size.width;
    SCOPED_MEMORY float *weights = allocate(ctx, width, sizeof(float));
    float *sums = e->gains + y * width;
    if (!weights)
        return false;
    for (int k = 0; k <= 2 * RADIUS * (RADIUS + 1); k++) {
        const int across = k % (2 * RADIUS + 1) - RADIUS, down = k / (2 * RADIUS + 1) - RADIUS;
        const size_t margin = (size_t)abs(across);
        if (across * across + down * down <= RADIUS * RADIUS - 1 && 2 * margin < width &&
            (size_t)abs(down) <= min_size(y, e->size.height - 1 - y))
            add_neighbours(e, y * width + margin, width - 2 * margin,
                           down * (ptrdiff_t)width + across, sums + margin, weights + margin);
    }
    for (size_t x = 0; x < width; x++)
        sums[x] =
            e->cover[y * width + x] > 0 ? sums[x] / (weights[x] * e->cover[y * width + x]) : 1;
    return true;
}

/* Along one line, sets 1 and each pixel's cover over the mean of the period round it, or leaves
 * both 0 near a gap. */
static void compare_with_period(const Evening *e, size_t first, size_t stride, size_t extent,
                                size_t period, Vec3 *shares) {
    for (size_t x = period / 2; x + period - period / 2 <= extent; x++) {
        const size_t i = first + x * stride;
        float sum = 0, least = INFINITY;
        for (size_t k = 0; k < period; k++) {
            const size_t other = first + (x + k - period / 2) * stride;
            sum += e->cover[other], least = min_f(e->cover[other], least);
        }
        if (least > 0.4f * sum / (float)period)
            shares[i] = (Vec3){1, e->cover[i] * (float)period / sum};
    }
}

/* A projector distorts long waves, and that moves all the lobes of a column, or of a row, alike. So
 * the ripple that a long stretch of one has in common is not the scene's. */
static bool flatten_stripes(Context *ctx, const Evening *e, int a, size_t period) {
    const size_t width = e->size.width, pixels = pixel_count(e->size);
    SCOPED_MEMORY Vec3 *shares = allocate(ctx, pixels, sizeof(Vec3));
    SCOPED_MEMORY Vec2 *ways = allocate(ctx, pixels, sizeof(Vec2));
    if (!shares || !ways)
        return false;
    for (size_t line = 0; line < (a == X ? e->size.height : width); line++)
        compare_with_period(e, a == X ? line * width : line, a == X ? 1 : width,
                            a == X ? width : e->size.height, period, shares);
    for (size_t i = 0; i < pixels; i++)
        ways[i] = (Vec2){a == Y, a == X};
    if (!blur(ctx, shares, e->size, (float)period / 2, ways))
        return false;
    for (size_t i = 0; i < pixels; i++) {
        const float gain = (shares[i][0] + 0.02f) / (shares[i][1] + 0.02f);
        e->gains[i] *= gain, e->cover[i] *= gain;
    }
    return true;
}

/* One product with the term's transpose, as brightness. */
static bool find_dual(Context *ctx, const Session *session, const Term *term, const Image *picture,
                      float *dual) {
    SCOPED_IMAGE Image *product = image_new(ctx, session->projector, 3);
    if (!product || !multiply_direct(ctx, session, term, true, picture, product))
        return false;
    for (size_t i = 0; i < pixel_count(session->projector); i++)
        dual[i] = brightness_at(product, i);
    return true;
}

static size_t nearest_pixel(const DirectLobe *lobe, size_t width) {
    return (size_t)(lobe->at[Y] + 0.5f) * width + (size_t)(lobe->at[X] + 0.5f);
}

/* Sets the camera picture that makes each lobe count as 1. A dim one that lies on a bright one, as
 * a reflection does, counts for less. `brightest` is zeroed, with the projector's size. */
static void set_units(const LobeMap *map, float *brightest, Image *units) {
    static const float DIM = 0.35f;
    const size_t width = map->session->projector.width;
    for (const DirectLobe *lobe = map->lobes; lobe < map->lobes + pixel_count(map->size); lobe++)
        if (lobe->direct > 0)
            brightest[nearest_pixel(lobe, width)] =
                max_f(lobe->direct, brightest[nearest_pixel(lobe, width)]);
    for (size_t j = 0; j < pixel_count(map->size); j++) {
        const float direct = map->lobes[j].direct + map->seconds[j].direct,
                    most = direct > 0 ? brightest[nearest_pixel(&map->lobes[j], width)] : 0;
        if (direct > 0)
            store3(image_pixel(units, j),
                   splat3(1 / ((direct < DIM * most ? most : direct) * map->session->white)));
    }
}

/* Under wax, skin or tape, lobes are much blunter than the rest, and their places lean toward the
 * codes' edges. That ripple is longer, so their cover is evened over a wider reach. */
static bool even_blunt(Context *ctx, const LobeMap *map, const Term *term, Image *units,
                       const Evening *e) {
    static const float REACH = 5, FEW = 0.15f, MANY = 0.4f, MOST_GAIN = 2;
    const size_t pixels = pixel_count(e->size);
    size_t count = 0;
    for (size_t j = 0; j < pixel_count(map->size); j++) {
        const float *spread = map->lobes[j].spread, *usual = map->model->spread;
        const bool is_blunt =
            map->lobes[j].direct > 0 && is_rare_spread(spread[X] + spread[Y], usual[X] + usual[Y]);
        count += is_blunt;
        store3(image_pixel(units, j), is_blunt ? image_rgb(units, j) : BLACK);
    }
    if (count == 0)
        return true;
    SCOPED_MEMORY float *blunt = allocate(ctx, pixels, sizeof(float));
    SCOPED_MEMORY Vec3 *sums = allocate(ctx, pixels, sizeof(Vec3));
    if (!blunt || !sums || !find_dual(ctx, map->session, term, units, blunt))
        return false;
    for (size_t i = 0; i < pixels; i++)
        sums[i] = (Vec3){e->cover[i] > 0, e->cover[i], blunt[i]};
    if (!blur(ctx, sums, e->size, REACH, NULL))
        return false;
    for (size_t i = 0; i < pixels; i++) {
        if (!(e->cover[i] > 0 && sums[i][1] > 0))
            continue;
        const float weight = clamp_f((sums[i][2] / sums[i][1] - FEW) / (MANY - FEW), 0, 1),
                    even =
                        clamp_f(sums[i][1] / (sums[i][0] * e->cover[i]), 1 / MOST_GAIN, MOST_GAIN),
                    gain = 1 + weight * (even - 1);
        e->gains[i] *= gain, e->cover[i] *= gain;
    }
    return true;
}

bool even_out(Context *ctx, const LobeMap *map, Term *term) {
    const Session *session = map->session;
    const uint32_t pixels = (uint32_t)pixel_count(session->projector);
    SCOPED_MEMORY float *planes = allocate(ctx, pixels, sizeof(float[3]));
    SCOPED_IMAGE Image *units = image_new(ctx, map->size, 3);
    if (!planes || !units)
        return false;
    set_units(map, planes, units);
    Evening e = {session->projector, planes, planes + pixels, planes + 2 * (size_t)pixels};
    if (!find_dual(ctx, session, term, units, e.cover) ||
        !find_dual(ctx, session, term, NULL, e.brightness))
        return false;
    for (size_t i = 0; i < pixels; i++)
        e.brightness[i] = e.cover[i] > 0 ? e.brightness[i] / e.cover[i] : 0;
    if (!parallel_for(ctx, NO_PROGRESS, e.size.height, even_row, &e))
        return false;
    for (size_t i = 0; i < pixels; i++)
        e.cover[i] *= e.gains[i];
    if (!map->model->stripes.has_greys && !even_blunt(ctx, map, term, units, &e))
        return false;
    for (int a = X; a <= Y; a++) {
        const size_t period = map->model->stripes.axes[a].period;
        if (period >= LONG_WAVE && !flatten_stripes(ctx, &e, a, period))
            return false;
    }
    Matrix *G = &term->factors[term->count++].matrix;
    if (!matrix_new_sparse(ctx, pixels, pixels, pixels, G))
        return false;
    for (uint32_t i = 0; i < pixels; i++)
        matrix_set_row(G, i, &(Entry){i, {e.gains[i], e.gains[i], e.gains[i]}}, 1);
    return true;
}
