/* Edges move with the lamp, so two photographs cannot be compared. Each is compared instead with
 * the model that is fitted to them all, by the correlation of their gradients in a grid of
 * windows. */
#include "photo/align.h"

#include "base/math/parabola.h"

enum {
    ACROSS = 4,
    WINDOWS = ACROSS * ACROSS,
    WIDE = 2 * TILE_SIDE - 2,
    TALL = TILE_SIDE - 2,
    MOST_REACH = 64
};

/* A gradient reads the pixels next to its own. */
enum { BORDER = 1, PATCH = (WIDE + 2 * BORDER) * (TALL + 2 * BORDER), GRADIENTS = 2 * WIDE * TALL };

/* Contrasts fade below the first of these, and pixels below that share of the mean. */
static const float FAINT = 0.05f, DARK = 0.2f;

/* A shift must reach this correlation, and leave at most this share of what is unexplained. */
static const float LEAST_CORRELATION = 0.5f, CLEAR_GAIN = 0.7f;

typedef struct {
    const Scratch *scratch;
    const LampSamples *samples;
    const Nearness *nearness;
    const float *gains;
    int reach;
    float means[WINDOWS];
    float (*models)[WINDOWS][PATCH]; /* Grey, for each photograph. */
    Vec2 *shifts;
} Alignment;

static lumat_rect window_of(Size size, size_t window) {
    return (lumat_rect){(2 * ((uint32_t)window % ACROSS) + 1) * (size.width - WIDE) / (2 * ACROSS),
                        (2 * ((uint32_t)window / ACROSS) + 1) * (size.height - TALL) / (2 * ACROSS),
                        WIDE, TALL};
}

/* With its border, a window is two tiles. */
static bool model_half(Context *ctx, Alignment *a, size_t window, size_t half, float *directions,
                       Plane *planes) {
    const lumat_rect rect = window_of(a->scratch->size, window);
    const int left = (int)(rect.x + half * TILE_SIDE) - BORDER, top = (int)rect.y - BORDER;
    LitTile tile = {a->nearness, a->samples->field, directions};
    for (int k = 0; k < TILE_PIXELS; k++)
        tile.places[k] =
            place_of_pixel(a->scratch->size, left + k % TILE_SIDE, top + k / TILE_SIDE);
    for (size_t i = 0; i < a->samples->count; i++) {
        if (!(a->gains[i] > 0))
            continue;
        for (int k = 0; k < TILE_PIXELS; k++) {
            const Rgb value =
                scratch_pixel(a->scratch, i, left + k % TILE_SIDE, top + k / TILE_SIDE) /
                a->gains[i];
            for (int c = 0; c < 3; c++)
                planes[tile.count][c * TILE_PIXELS + k] = min_f(value[c], 1e15f);
        }
        scratch_forget(a->scratch);
        store3(directions + 3 * tile.count++, a->samples->photographs[i].direction);
    }
    if (!model_photographs(ctx, &tile, planes))
        return false;
    for (size_t i = 0, own = 0; i<a->samples->count; own += a->gains[i++]> 0)
        for (size_t k = 0; a->gains[i] > 0 && k < TILE_PIXELS; k++) {
            const float grey = sum3(plane_rgb(planes[own], k));
            a->models[i][window][(k / TILE_SIDE * 2 + half) * TILE_SIDE + k % TILE_SIDE] = grey;
            a->means[window] += grey / (float)(PATCH * tile.count);
        }
    return true;
}

static bool model_window(Context *ctx, void *job, size_t window) {
    Alignment *a = job;
    SCOPED_MEMORY float *directions = allocate(ctx, a->samples->count, sizeof(float[3]));
    SCOPED_MEMORY Plane *planes = allocate_lines(ctx, a->samples->count * sizeof(Plane));
    return directions && planes && model_half(ctx, a, window, 0, directions, planes) &&
           model_half(ctx, a, window, 1, directions, planes);
}

/* The greys of a window with a margin round it. */
static void read_window(const Alignment *a, size_t photograph, size_t window, int margin,
                        float *greys) {
    const lumat_rect rect = window_of(a->scratch->size, window);
    for (int y = (int)rect.y - margin; y < (int)rect.y + TALL + margin; y++)
        for (int x = (int)rect.x - margin; x < (int)rect.x + WIDE + margin; x++)
            *greys++ = min_f(
                sum3(scratch_pixel(a->scratch, photograph, x, y)) / a->gains[photograph], 1e15f);
}

static float dark_level(const Alignment *a) {
    float sum = 0;
    for (size_t window = 0; window < WINDOWS; window++)
        sum += a->means[window];
    return DARK * sum / WINDOWS;
}

/* Each is a contrast, held to a length of 1 so that the edges of shadows count no more than the
 * subject's texture. They have no border, and x and y alternate. */
static void find_gradients(const float *greys, int margin, float dark, float *gradients) {
    const int width = WIDE + 2 * margin, height = TALL + 2 * margin;
    for (int y = 1; y + 1 < height; y++)
        for (int k = y * width + 1; k + 1 < (y + 1) * width; k++) {
            const float left = greys[k - 1], right = greys[k + 1], above = greys[k - width],
                        below = greys[k + width];
            const float least = max_f(min_f(min_f(left, right), min_f(above, below)), 0),
                        faint = FAINT * (least + dark), dx = right - left, dy = below - above;
            const float scale =
                least / ((least + dark) * sqrtf(dx * dx + dy * dy + faint * faint) + 1e-30f);
            *gradients++ = scale * dx, *gradients++ = scale * dy;
        }
}

/* One photograph, and its prediction. */
typedef struct {
    float expected[WINDOWS][GRADIENTS];
    float norm;
    int reach;
    float *found; /* For each window, with that reach round it. */
} Match;

static size_t found_size(int reach) {
    return 2 * (size_t)(WIDE + 2 * reach) * (size_t)(TALL + 2 * reach);
}

static void expect(const Alignment *a, size_t photograph, Match *match) {
    const float dark = dark_level(a);
    for (size_t window = 0; window < WINDOWS; window++) {
        find_gradients(a->models[photograph][window], BORDER, dark, match->expected[window]);
        match->norm += inner_product(match->expected[window], match->expected[window], GRADIENTS);
    }
}

static bool look_round(Context *ctx, const Alignment *a, size_t photograph, int reach,
                       Match *match) {
    SCOPED_MEMORY float *greys = allocate(ctx, found_size(reach + BORDER), sizeof(float));
    if (!greys || !reallocate(ctx, &match->found, WINDOWS * found_size(reach), sizeof(float)))
        return false;
    match->reach = reach;
    const float dark = dark_level(a);
    for (size_t window = 0; window < WINDOWS; window++) {
        read_window(a, photograph, window, reach + BORDER, greys);
        find_gradients(greys, reach + BORDER, dark, match->found + window * found_size(reach));
    }
    scratch_forget(a->scratch);
    return true;
}

HOT_LOOP(float, correlation, (const Match *match, int x, int y), match, x, y) {
    const size_t stride = 2 * (size_t)(WIDE + 2 * match->reach);
    float products[2 * WIDE] = {0}, squares[2 * WIDE] = {0}, product = 0, norm = 0;
    for (size_t window = 0; window < WINDOWS; window++)
        for (size_t row = 0; row < TALL; row++) {
            const float *expected = match->expected[window] + 2 * row * WIDE,
                        *found = match->found + window * found_size(match->reach) +
                                 (row + (size_t)(y + match->reach)) * stride +
                                 2 * (size_t)(x + match->reach);
            for (size_t k = 0; k < 2 * (size_t)WIDE; k++)
                products[k] += expected[k] * found[k], squares[k] += found[k] * found[k];
        }
    for (size_t k = 0; k < 2 * (size_t)WIDE; k++)
        product += products[k], norm += squares[k];
    return product / max_f(sqrtf(norm) * sqrtf(match->norm), 1e-30f);
}

typedef struct {
    int x, y;
    float correlation;
} Peak;

static Peak best_round(const Match *match, Peak centre, int reach, int step) {
    Peak best = centre;
    for (int y = centre.y - reach; y <= centre.y + reach; y += step)
        for (int x = centre.x - reach; x <= centre.x + reach; x += step) {
            const Peak own = {x, y, correlation(match, x, y)};
            best = own.correlation > best.correlation ? own : best;
        }
    return best;
}

static void match_free(Match *match) { free(match->found); }

static bool align_one(Context *ctx, void *job, size_t photograph) {
    const Alignment *a = job;
    SCOPED(match_free) Match match = {0};
    if (!(a->gains[photograph] > 0))
        return true;
    expect(a, photograph, &match);
    if (!look_round(ctx, a, photograph, 1, &match))
        return false;
    const Peak still = {0, 0, correlation(&match, 0, 0)};
    if (still.correlation > LEAST_CORRELATION &&
        best_round(&match, still, 1, 1).correlation == still.correlation)
        return true;
    if (!look_round(ctx, a, photograph, a->reach + 2, &match))
        return false;
    const Peak p =
        best_round(&match, best_round(&match, still, a->reach, a->reach > 8 ? 2 : 1), 1, 1);
    if (p.correlation > LEAST_CORRELATION &&
        1 - p.correlation < CLEAR_GAIN * (1 - still.correlation))
        a->shifts[photograph] =
            (Vec2){(float)p.x + parabola_top(correlation(&match, p.x - 1, p.y), p.correlation,
                                             correlation(&match, p.x + 1, p.y)),
                   (float)p.y + parabola_top(correlation(&match, p.x, p.y - 1), p.correlation,
                                             correlation(&match, p.x, p.y + 1))};
    return true;
}

bool find_shifts(Context *ctx, const Scratch *scratch, const LampSamples *samples,
                 const Nearness *nearness, const float *gains, Vec2 *shifts) {
    const Size size = scratch->size;
    memset(shifts, 0, samples->count * sizeof(Vec2));
    if (size.width < 2 * WIDE || size.height < 2 * TALL)
        return true;
    SCOPED_MEMORY void *models = allocate(ctx, samples->count, sizeof(float[WINDOWS][PATCH]));
    Alignment a = {scratch,
                   samples,
                   nearness,
                   gains,
                   clamp_i((int)(size.width + size.height) / 100, 8, MOST_REACH),
                   .models = models,
                   .shifts = shifts};
    return models && parallel_for(ctx, NO_PROGRESS, WINDOWS, model_window, &a) &&
           parallel_for(ctx, NO_PROGRESS, samples->count, align_one, &a);
}

/* Catmull and Rom's, for the taps from -1 to 2. */
static Vec3 cubic_weights(float t) {
    return (Vec3){t * (-0.5f + t * (1 - 0.5f * t)), 1 + t * t * (1.5f * t - 2.5f),
                  t * (0.5f + t * (2 - 1.5f * t)), t * t * (0.5f * t - 0.5f)};
}

Image *shifted_back(Context *ctx, const Scratch *scratch, size_t photograph, Vec2 shift) {
    const Size size = scratch->size;
    const int left = (int)floorf(shift.x), top = (int)floorf(shift.y);
    const Vec3 across = cubic_weights(shift.x - (float)left),
               down = cubic_weights(shift.y - (float)top);
    SCOPED_MEMORY Rgb *row = allocate(ctx, size.width + 3, sizeof(Rgb));
    Image *image = row ? image_new(ctx, size, 3) : NULL;
    for (size_t y = 0; image && y < size.height; y++) {
        for (size_t x = 0; x < size.width + 3; x++) {
            row[x] = BLACK;
            for (int k = 0; k < 4; k++)
                row[x] += down[k] * scratch_pixel(scratch, photograph, (int)x + left - 1,
                                                  (int)y + top + k - 1);
        }
        for (size_t x = 0; x < size.width; x++)
            store3(image_pixel(image, y * size.width + x),
                   positive_part(across[0] * row[x] + across[1] * row[x + 1] +
                                 across[2] * row[x + 2] + across[3] * row[x + 3]));
    }
    return image;
}
