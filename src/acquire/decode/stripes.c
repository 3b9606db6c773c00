#include "acquire/decode/stripes.h"

#include "acquire/session/rig.h"
#include "base/math/isa.h"
#include "base/math/parabola.h"

/* Bounced light comes from about this share of the projector's width. */
static const float BOUNCE_WIDTH = 1.0f / 24;

/* A camera pixel is located if no place further off than this looks the same. */
enum { VAGUEST = 16 };

int spread_kernel(float spread, float taps[LONGEST_KERNEL]) {
    if (spread == 0) {
        taps[0] = 1;
        return 0;
    }
    if (spread <= 0.4f) { /* A sampled Gaussian as narrow as this has too little variance. */
        taps[0] = taps[2] = spread / 2, taps[1] = 1 - spread;
        return 1;
    }
    const int radius = clamp_i((int)(3.3f * sqrtf(spread)), 2, LONGEST_KERNEL / 2);
    float total = 0;
    for (int k = -radius; k <= radius; k++)
        total += taps[radius + k] = expf(-square((float)k) / (2 * spread));
    for (int k = -radius; k <= radius; k++)
        taps[radius + k] /= total;
    return radius;
}

void stripes_free(Stripes *stripes) {
    for (Axis *axis = stripes->axes; axis < stripes->axes + 2; axis++) {
        free(axis->colours);
        free(axis->light);
        free(axis->templates);
        free(axis->run_centres);
        free(axis->run_lengths);
    }
}

/* Whether a slide is the same all along the other axis, and is not plain. */
static bool varies_only_along(const uint8_t *slide, Size size, int axis) {
    if (memcmp(slide, slide + 1, pixel_count(size) - 1) == 0)
        return false;
    if (axis == X)
        return memcmp(slide, slide + size.width, pixel_count(size) - size.width) == 0;
    for (const uint8_t *row = slide; row < slide + pixel_count(size); row += size.width)
        if (memcmp(row, row + 1, size.width - 1) != 0)
            return false;
    return true;
}

static bool collect(Context *ctx, const Plan *plan, size_t frames, Stripes *stripes) {
    const Size size = window_size(plan);
    SCOPED_MEMORY uint8_t *slide = allocate(ctx, pixel_count(size), 1);
    size_t own_frames[2][MOST_STRIPES] = {{0}};
    for (size_t frame = OPENING_FRAMES; slide && frame < frames; frame++) {
        plan_draw(plan, frame, slide);
        for (int a = X; a <= Y; a++) {
            Axis *axis = &stripes->axes[a];
            if (axis->count == MOST_STRIPES || !varies_only_along(slide, size, a))
                continue;
            for (size_t x = 0; x < axis->extent; x++) {
                axis->colours[axis->count * axis->extent + x] = slide[a == X ? x : x * size.width];
            }
            own_frames[a][axis->count++] = frame;
        }
    }
    for (int a = X; a <= Y; a++) {
        stripes->axes[a].first = stripes->count;
        for (size_t k = 0; k < stripes->axes[a].count; k++)
            stripes->frames[stripes->count++] = own_frames[a][k];
    }
    return slide != NULL;
}

/* The variance of a slide's light once it has been blurred as widely as bounced light is. */
static float coarseness_of(const Axis *axis, size_t k, float *blurred) {
    const float kept = expf(-1 / max_f(BOUNCE_WIDTH * (float)axis->extent, 1));
    float level = 0, squares = 0;
    for (size_t x = 0; x < axis->extent; x++)
        blurred[x] = level = kept * level + (1 - kept) * axis->light[x * axis->count + k];
    for (size_t x = axis->extent; x-- > 0;)
        squares += square(level = kept * level + (1 - kept) * blurred[x]);
    return squares / (float)axis->extent;
}

static void blur_level(Axis *axis, size_t level) {
    float taps[LONGEST_KERNEL];
    const int radius = spread_kernel(SPREADS[level], taps), extent = (int)axis->extent;
    float *to = axis->light + level * (axis->extent + 1) * axis->count;
    memset(to, 0, (axis->extent + 1) * axis->count * sizeof(float));
    for (int x = 0; x < extent; x++, to += axis->count)
        for (int tap = -radius; tap <= radius; tap++) {
            const float *from = axis->light + (size_t)folded(x + tap, extent) * axis->count;
            for (size_t k = 0; k < axis->count; k++)
                to[k] += taps[radius + tap] * from[k];
        }
}

void stripes_set_gamma(Stripes *stripes, float gamma) {
    float light[UINT8_MAX + 1];
    palette_light(gamma, light);
    stripes->gamma = gamma;
    for (Axis *axis = stripes->axes; axis < stripes->axes + 2; axis++) {
        for (size_t k = 0; k < axis->count; k++) {
            const uint8_t *colours = axis->colours + k * axis->extent;
            float mean = 0;
            for (size_t x = 0; x < axis->extent; x++)
                mean += light[colours[x]] / (float)axis->extent;
            for (size_t x = 0; x < axis->extent; x++)
                axis->light[x * axis->count + k] = light[colours[x]] - mean;
            stripes->means[axis->first + k] = mean;
        }
        for (size_t level = 1; level < SPREAD_LEVELS; level++)
            blur_level(axis, level);
    }
}

static bool look_the_same(const Axis *axis, size_t x, size_t other, float within) {
    for (size_t k = 0; k < axis->count; k++)
        if (fabsf(axis->light[x * axis->count + k] - axis->light[other * axis->count + k]) > within)
            return false;
    return true;
}

static void find_runs(Axis *axis) {
    for (size_t start = 0, end = 1; start < axis->extent; start = end++) {
        while (end < axis->extent && look_the_same(axis, start, end, 0))
            end++;
        for (size_t x = start; x < end; x++)
            axis->run_centres[x] = (float)(start + end - 1) / 2,
            axis->run_lengths[x] = (float)(end - start);
    }
}

/* How far off the next place that looks like this one is, past the places beside it that do. It is
 * 0 if there is none. */
static size_t next_twin(const Axis *axis, size_t x) {
    static const float ALIKE = 0.015f;
    size_t other = x + 1;
    while (other < axis->extent && look_the_same(axis, x, other, ALIKE))
        other++;
    while (other < axis->extent && !look_the_same(axis, x, other, ALIKE))
        other++;
    return other < axis->extent ? other - x : 0;
}

static size_t period_of(const Axis *axis, size_t k) {
    size_t crossings = 0;
    for (size_t x = 1; x < axis->extent; x++)
        crossings +=
            (axis->light[x * axis->count + k] > 0) != (axis->light[(x - 1) * axis->count + k] > 0);
    return crossings > 0 ? (2 * (size_t)axis->extent + crossings / 2) / crossings : axis->extent;
}

static void find_waves(Axis *axis, Stripes *stripes) {
    enum { FEWEST_WAVES = 2 };
    bool *is_rough = stripes->is_rough + axis->first;
    size_t waves = 0;
    for (size_t k = 0; k < axis->count; k++) {
        size_t greys = 0; /* Stripes that were resized have a few, at their edges. */
        for (size_t x = 0; x < axis->extent; x++)
            greys += axis->colours[k * axis->extent + x] > LIT;
        is_rough[k] = 5 * greys < axis->extent;
        if (!is_rough[k])
            axis->period =
                waves++ ? min_size(period_of(axis, k), axis->period) : period_of(axis, k);
    }
    for (size_t k = 0; k < axis->count; k++)
        is_rough[k] &= waves >= FEWEST_WAVES;
    stripes->has_greys |= waves > 0;
}

static bool check_locates(Context *ctx, const Axis *axis, const char *along) {
    enum { TRIED = 64 };
    if (axis->count == 0 && axis->extent > 1)
        return fail(
            ctx, LUMAT_ERROR_FORMAT,
            "the slides cannot locate a pixel %s: none has stripes that vary that way alone",
            along);
    size_t twins = 0, vague = 0, period = 0;
    for (size_t k = 0; k < TRIED; k++) {
        const size_t x = k * axis->extent / TRIED, twin = next_twin(axis, x);
        twins += twin > 0, vague += axis->run_lengths[x] > VAGUEST;
        period = twin > period ? twin : period;
    }
    if (vague > TRIED / 2)
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "the slides cannot locate a pixel %s to within %d pixels: add finer stripes",
                    along, VAGUEST);
    return twins <= TRIED / 8 ||
           fail(ctx, LUMAT_ERROR_FORMAT,
                "the slides cannot locate a pixel %s: places up to %zu pixels apart look the same; "
                "add coarser stripes, or waves of another period",
                along, period);
}

bool stripes_new(Context *ctx, const Plan *plan, size_t frames, Stripes *stripes) {
    const Size size = window_size(plan);
    *stripes = (Stripes){.axes = {{size.width}, {size.height}}};
    for (Axis *axis = stripes->axes; axis < stripes->axes + 2; axis++)
        if (!(axis->colours = allocate(ctx, MOST_STRIPES, axis->extent)))
            return false;
    if (!collect(ctx, plan, frames, stripes))
        return false;
    for (Axis *axis = stripes->axes; axis < stripes->axes + 2; axis++) {
        const size_t values = (axis->extent + 1) * (axis->count + 1);
        axis->light = allocate(ctx, SPREAD_LEVELS * values, sizeof(float));
        axis->templates = allocate(ctx, values, sizeof(float));
        axis->run_centres = allocate(ctx, axis->extent, sizeof(float));
        axis->run_lengths = allocate(ctx, axis->extent, sizeof(float));
        if (!axis->light || !axis->templates || !axis->run_centres || !axis->run_lengths)
            return false;
    }
    stripes_set_gamma(stripes, 1);
    for (Axis *axis = stripes->axes; axis < stripes->axes + 2; axis++) {
        find_runs(axis);
        find_waves(axis, stripes);
        for (size_t k = 0; k < axis->count; k++)
            stripes->coarseness[axis->first + k] = coarseness_of(axis, k, axis->templates);
    }
    return check_locates(ctx, &stripes->axes[X], "from left to right") &&
           check_locates(ctx, &stripes->axes[Y], "from top to bottom");
}

void stripes_aim(Stripes *stripes, const float spread[2], const float *weights) {
    for (int a = X; a <= Y; a++) {
        Axis *axis = &stripes->axes[a];
        const float *own = weights + axis->first;
        for (size_t x = 0; x < axis->extent; x++) {
            Trace trace;
            trace_lobe(axis, (float)x, spread[a], &trace);
            float squares = 1e-20f;
            for (size_t k = 0; k < axis->count; k++)
                squares += own[k] * square(trace.value[k]);
            for (size_t k = 0; k < axis->count; k++)
                axis->templates[k * axis->extent + x] = own[k] * trace.value[k] / sqrtf(squares);
        }
    }
}

/* Returns the best score. */
HOT_LOOP(float, correlate, (const Axis *axis, const float *contrasts, float *scores), axis,
         contrasts, scores) {
    const size_t extent = axis->extent;
    memset(scores, 0, extent * sizeof(float));
    for (size_t k = 0; k < axis->count; k++) {
        const float *template = axis->templates + k * extent, contrast = contrasts[axis->first + k];
#pragma omp simd
        for (size_t x = 0; x < extent; x++)
            scores[x] += contrast * template[x];
    }
    float best = -INFINITY;
#pragma omp simd reduction(max : best)
    for (size_t x = 0; x < extent; x++)
        best = max_f(scores[x], best);
    return best;
}

/* Waves that agree between two pixels can be a better match than those that nearly agree at one. So
 * each high peak is judged at the top of the parabola through it. */
float stripes_search(const Axis *axis, const float *contrasts, float *scores) {
    const float highest = correlate(axis, contrasts, scores),
                least = highest - 0.1f * fabsf(highest);
    float best = -INFINITY, place = 0;
    for (size_t x = 0; x < axis->extent; x++) {
        if (!(scores[x] >= least))
            continue;
        const bool is_inside = x > 0 && x + 1 < axis->extent;
        const float rise = is_inside ? scores[x] - scores[x - 1] : 0,
                    fall = is_inside ? scores[x] - scores[x + 1] : 0,
                    shift = min_f(rise, fall) > 0 ? parabola_top(-rise, 0, -fall) : 0,
                    top = scores[x] + shift * (rise - fall) / 4;
        if (top > best)
            best = top, place = (float)x + shift;
    }
    return place;
}
