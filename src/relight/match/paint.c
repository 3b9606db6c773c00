/* A painted stroke asks for much of a few bins, and a little of all the others: to stay as they
 * are.
 */
#include "relight/match/match.h"

#include "relight/match/solve.h"

enum { STROKE_BINS = 64, OTHER_BINS = 2600, ONE_IN = 5, MOST_POINTS = 100000 };

/* How much the rest of the subject counts, beside the stroke. */
static const float HOLD = 0.1f;

static bool check_stroke(Context *ctx, const lumat_stroke *stroke) {
    bool ok = stroke->points && stroke->count > 0 && stroke->count <= MOST_POINTS;
    for (size_t k = 0; ok && k < 2 * stroke->count; k++)
        ok = fabs(stroke->points[k]) < 1e6;
    return (ok || fail(ctx, LUMAT_ERROR_ARGUMENT,
                       "a stroke needs from 1 to %d points, each within a million pixels",
                       MOST_POINTS)) &&
           ((stroke->radius > 0 && stroke->radius < 1e6) ||
            fail(ctx, LUMAT_ERROR_ARGUMENT,
                 "a stroke's radius must be above 0, and under a million pixels")) &&
           check_amounts(ctx, "keep", &stroke->keep, 1) &&
           check_amounts(ctx, "colour", stroke->colour, 3);
}

static void mark_segment(Bins *bins, Vec3 from, Vec3 to, float radius) {
    const Vec3 size = {(float)bins->size.width, (float)bins->size.height, 0}, along = to - from;
    const Vec3 low = max3(min3(from, to) - radius, BLACK),
               high = max3(min3(max3(from, to) + radius + 1, size), BLACK);
    for (size_t y = (size_t)low[Y]; y < (size_t)high[Y]; y++)
        for (size_t x = (size_t)low[X]; x < (size_t)high[X]; x++) {
            uint8_t *mark = &bins->marks[y * bins->size.width + x];
            const Vec3 p = (Vec3){(float)x + 0.5f, (float)y + 0.5f, 0} - from;
            if (*mark == MARK_SUBJECT &&
                length(p - along * clamp_f(dot(p, along) / dot(along, along), 0, 1)) <= radius)
                *mark = MARK_PAINTED;
        }
}

static bool bins_of_stroke(Context *ctx, const StageTransport *T, const lumat_stroke *stroke,
                           Bins *bins) {
    if (!bins_new(ctx, T, bins))
        return false;
    for (size_t k = 0; k < stroke->count; k++) {
        const double *to = stroke->points + 2 * k, *from = k > 0 ? to - 2 : to;
        mark_segment(bins, (Vec3){(float)from[X], (float)from[Y], 0},
                     (Vec3){(float)to[X], (float)to[Y], 0}, max_f((float)stroke->radius, 0.75f));
    }
    return add_bins(ctx, bins, MARK_PAINTED, count_marks(bins, MARK_PAINTED) / STROKE_BINS, 1) &&
           (bins->list.count > 0 ||
            fail(ctx, LUMAT_ERROR_ARGUMENT, "the stroke misses the subject")) &&
           add_bins(ctx, bins, MARK_SUBJECT, count_marks(bins, MARK_SUBJECT) / OTHER_BINS, ONE_IN);
}

/* Turns the present bins into the wanted ones, and gives the factors of their rows. Each mark's
 * errors count as shares of its own light and of the subject's in each channel, so a shadow keeps
 * the hue. False if all is dark, and stays so. */
static bool paint_bins(const LightResponse *A, const Bins *bins, const lumat_stroke *stroke,
                       float *wanted, float *factors) {
    float pixels[MARK_PAINTED + 1] = {0};
    Rgb squares[MARK_PAINTED + 1] = {0};
    for (size_t k = 0; k < bins->list.count; k++) {
        const Bin *bin = &bins->list.items[k];
        const Rgb now = bin_rgb(A, wanted, k);
        const Rgb painted =
            bin->mark == MARK_PAINTED ? (float)stroke->keep * now + rgb_of(stroke->colour) : now;
        set_bin(A, wanted, k, painted);
        pixels[bin->mark] += bin->pixels;
        squares[bin->mark] += bin->pixels * max3(now * now, painted * painted);
    }
    const Rgb all = squares[MARK_SUBJECT] + squares[MARK_PAINTED], hue = all / sum3(all) + 0.01f;
    const float painted = sum3(squares[MARK_PAINTED]) / pixels[MARK_PAINTED],
                rest = max_f(sum3(squares[MARK_SUBJECT]) / pixels[MARK_SUBJECT], painted);
    for (size_t k = 0; k < bins->list.count; k++) {
        const Bin *bin = &bins->list.items[k];
        const float weight = bin->mark == MARK_PAINTED ? 1 / painted : HOLD / rest;
        set_bin(A, factors, k, sqrt3(weight * bin->pixels / (3 * pixels[bin->mark] * hue)));
    }
    return painted > 1e-24f;
}

bool paint_stroke(Context *ctx, Relighter *relighter, const lumat_stroke *stroke,
                  const Lighting *lighting, Recipe *recipe) {
    const LightStage stage = relighter->stage;
    SCOPED(bins_free) Bins bins = {0};
    SCOPED(light_response_free) LightResponse A = {0};
    if (!check_stroke(ctx, stroke) || !bins_of_stroke(ctx, stage.T, stroke, &bins) ||
        !light_response_new(ctx, relighter, &bins, lighting->dome_only, &A))
        return false;
    SCOPED_MEMORY float *wanted = new_columns(ctx, &A, 3);
    if (!wanted || !lighting_column(ctx, &A, lighting, wanted))
        return false;
    float *predicted = wanted + column_floats(&A), *factors = predicted + column_floats(&A);
    if (!paint_bins(&A, &bins, stroke, wanted, factors))
        return true;
    SCOPED(found_light_free) FoundLight found = {recipe->value};
    return scale_rows(ctx, &A, factors, wanted) &&
           solve_for_change(ctx, &(LightProblem){&A, wanted, lighting, .is_stroke = true}, &found,
                            predicted) &&
           container_is_unchanged(ctx, stage.file) && recipe_set(ctx, recipe, &found.value);
}
