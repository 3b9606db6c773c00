#include "transport/compress/low_rank.h"

#include "base/math/isa.h"
#include "transport/compress/tile_svd.h"

/* A's rows are the lit lights' pictures, in units of their whites, times sqrt(lambda). A component
 * then pays for itself if its gain is over 1. */
typedef struct {
    Planes exact;
    const ErrorMetric *metric;
    uint32_t *lights; /* Of each row. */
    float *weights;   /* sqrt(lambda), of each row. */
    Half *halves;     /* One mix, by row. */
    size_t capacity;  /* Of components. */
    TileSvd svd;
    LowRank fit;
} Problem;

static void problem_free(Problem *p) {
    free(p->lights);
    free(p->weights);
    free(p->halves);
    svd_free(&p->svd);
    low_rank_free(&p->fit);
}

static bool problem_new(Context *ctx, Planes exact, const ErrorMetric *metric, Problem *p) {
    const size_t room = exact.count + VALUE_GROUP;
    *p = (Problem){exact,
                   metric,
                   allocate(ctx, room, sizeof(uint32_t)),
                   allocate(ctx, room, sizeof(float)),
                   allocate(ctx, room, sizeof(Half)),
                   min_size(highest_rank(exact.count), 3 * (size_t)TILE_VALUES)};
    if (!p->lights || !p->weights || !p->halves)
        return false;
    size_t rows = 0;
    for (uint32_t light = 0; light < exact.count; light++)
        if (exact.scales[light] != 0)
            p->lights[rows++] = light;
    /* One more component is scratch for round_component(). */
    if (!svd_new(ctx, rows, p->capacity + 1, &p->svd))
        return false;
    for (size_t r = 0; r < rows; r++) {
        const size_t light = p->lights[r];
        p->weights[r] = sqrtf(metric->lambdas[light]);
        p->svd.kernels.unpack((const Half *)exact.values + light * TILE_VALUES, TILE_VALUES,
                              exact.scales[light] / metric->normalisation[light] * p->weights[r],
                              p->svd.A[r]);
    }
    return true;
}

static void start_from(Problem *p, const LowRank *last) {
    TileSvd *svd = &p->svd;
    const size_t stride = mix_stride(p->exact.count);
    svd->count = last->principal + last->spares;
    for (size_t k = 0; k < svd->count; k++) {
        const Half *mix = k < last->principal ? last->mixes + k * stride
                                              : last->spare_mixes + (k - last->principal) * stride;
        float *c = svd_mix(svd, k);
        for (size_t r = 0; r < svd->rows; r++)
            p->halves[r] = mix[p->lights[r]];
        svd->kernels.unpack(p->halves, svd->stride, 1, c);
        for (size_t r = 0; r < svd->rows; r++)
            c[r] *= p->weights[r];
    }
}

/* Rounds a row of C to its stored form, which `mix` receives. Returns the halves' scale. */
static float round_mix(const Problem *p, float *c, Half *mix) {
    const TileSvd *svd = &p->svd;
    for (size_t r = 0; r < svd->rows; r++)
        c[r] /= p->weights[r];
    const float scale = half_scale(largest_magnitude(c, svd->rows));
    svd->kernels.pack(c, svd->stride, scale > 0 ? 1 / scale : 0, p->halves);
    svd->kernels.unpack(p->halves, svd->stride, scale, c);
    memset(mix, 0, mix_stride(p->exact.count) * sizeof(Half));
    for (size_t r = 0; r < svd->rows; r++)
        c[r] *= p->weights[r];
    for (size_t r = 0; r < svd->rows; r++)
        mix[p->lights[r]] = p->halves[r];
    return scale;
}

/* A large loss would swamp the weak components that took it, and spoil their own rounding. */
static const float NEGLIGIBLE_LOSS = 0.005f, LARGE_LOSS = 10;

/* One factor of every component: the rows of C, or those of V. */
typedef struct {
    float *rows;
    size_t length;
} Factor;

/* Makes up for the rounding of component k's factor `a`, which has lost the product of `lost` and
 * its factor `b`. Later components take what they can, and the rest may pay for a new one. */
static void correct_rounding(Problem *p, size_t k, Factor a, Factor b, float *lost) {
    const float *b_k = b.rows + k * b.length;
    const float b_norm = inner_product(b_k, b_k, b.length);
    const float loss = inner_product(lost, lost, a.length) * b_norm;
    const bool has_room = p->svd.count < p->capacity;
    if (!(loss > NEGLIGIBLE_LOSS))
        return;
    for (size_t j = k + 1; j < p->svd.count && (loss < LARGE_LOSS || !has_room); j++) {
        const float *a_j = a.rows + j * a.length;
        const float share = inner_product(lost, a_j, a.length) / inner_product(a_j, a_j, a.length);
        add_scaled(lost, -share, a_j, a.length);
        add_scaled(b.rows + j * b.length, share, b_k, b.length);
    }
    if (has_room && inner_product(lost, lost, a.length) * b_norm > 1) {
        const size_t added = p->svd.count++;
        memcpy(a.rows + added * a.length, lost, a.length * sizeof(float));
        memcpy(b.rows + added * b.length, b_k, b.length * sizeof(float));
    }
}

/* Rounds component k to its stored form. Returns that form's scale. */
static float round_component(Problem *p, size_t k, Half *mix, int8_t *bytes) {
    TileSvd *svd = &p->svd;
    const Factor C = {svd->C, svd->stride}, V = {svd->V[0], TILE_VALUES};
    float *c = svd_mix(svd, k), *c_lost = svd_mix(svd, p->capacity);
    float *v = svd->V[k], *v_lost = svd->V[p->capacity];

    memcpy(c_lost, c, C.length * sizeof(float));
    const float mix_scale = round_mix(p, c, mix);
    add_scaled(c_lost, -1, c, C.length);
    correct_rounding(p, k, C, V, c_lost);

    memcpy(v_lost, v, V.length * sizeof(float));
    const float plane_scale = round_plane(v, bytes);
    add_scaled(v_lost, -1, v, V.length);
    correct_rounding(p, k, V, C, v_lost);
    return mix_scale * plane_scale;
}

bool low_rank_reserve(Context *ctx, LowRank *fit, size_t rank, size_t lights) {
    return reallocate(ctx, &fit->mixes, rank * mix_stride(lights), sizeof(Half)) &&
           reallocate(ctx, &fit->scales, rank, sizeof(float)) &&
           reallocate(ctx, &fit->planes, rank, TILE_VALUES);
}

/* Turns the SVD's first `principal` components into their stored form, with corrections. */
static bool quantise(Context *ctx, Problem *p, size_t principal) {
    TileSvd *svd = &p->svd;
    LowRank *result = &p->fit;
    const size_t stride = mix_stride(p->exact.count);
    const size_t spares =
        min_size(svd->count, round_up(principal + LEAST_SPARES, ROW_GROUP)) - principal;
    *result = (LowRank){.principal = principal,
                        .spares = spares,
                        .spare_mixes = allocate(ctx, spares * stride, sizeof(Half))};
    if (!result->spare_mixes)
        return false;
    for (size_t k = 0; k < spares; k++)
        round_mix(p, svd_mix(svd, principal + k), result->spare_mixes + k * stride);

    /* Each round of corrections is stored in turn, and may call for another. */
    for (svd->count = principal; result->rank < svd->count;) {
        const size_t end = svd->count;
        if (!low_rank_reserve(ctx, result, end, p->exact.count))
            return false;
        for (size_t k = result->rank; k < end; k++)
            result->scales[k] =
                round_component(p, k, result->mixes + k * stride, result->planes + k * TILE_VALUES);
        result->rank = end;
    }
    return true;
}

static void measure_errors(const Problem *p, float *errors) {
    const TileSvd *svd = &p->svd;
    _Alignas(CACHE_LINE) Plane found[VALUE_GROUP], sky = {0}, found_sky = {0};
    for (size_t r = 0; r < svd->rows; r++) {
        if (r % VALUE_GROUP == 0) {
            memset(found, 0, sizeof found);
            svd->kernels.add_product((Coefficients){svd->C + r, 1, svd->stride}, svd->V[0],
                                     svd->count, found[0],
                                     min_size(VALUE_GROUP, round_up(svd->rows - r, ROW_GROUP)));
        }
        const size_t light = p->lights[r];
        errors[light] = clipped_error(svd->A[r], found[r % VALUE_GROUP], p->weights[r]);
        const float to_sky = p->metric->normalisation[light] / p->metric->sky_white / p->weights[r];
        add_scaled(sky, to_sky, svd->A[r], TILE_VALUES);
        add_scaled(found_sky, to_sky, found[r % VALUE_GROUP], TILE_VALUES);
    }
    errors[p->exact.count] = clipped_error(sky, found_sky, 1);
}

HOT_LOOP(bool, solve, (Context * ctx, Problem *p, const LowRank *last), ctx, p, last) {
    start_from(p, last);
    if (!quantise(ctx, p, svd_refine(&p->svd)))
        return false;
    p->fit.errors = allocate(ctx, p->exact.count + 1, sizeof(float));
    if (p->fit.errors)
        measure_errors(p, p->fit.errors);
    return p->fit.errors != NULL;
}

bool low_rank_refit(Context *ctx, Planes exact, const ErrorMetric *metric, LowRank *fit) {
    SCOPED(problem_free) Problem p = {0};
    if (!problem_new(ctx, exact, metric, &p) || !solve(ctx, &p, fit))
        return false;
    low_rank_free(fit);
    *fit = p.fit;
    p.fit = (LowRank){0};
    return true;
}

void low_rank_free(LowRank *fit) {
    free(fit->planes);
    free(fit->mixes);
    free(fit->scales);
    free(fit->errors);
    free(fit->spare_mixes);
    *fit = (LowRank){0};
}
