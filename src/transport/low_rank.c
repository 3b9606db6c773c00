#include "transport/low_rank.h"

#include "base/hot_loop.h"

enum { POWER_STEPS = 4 };

/* Each lit light is a row, in units of its white and multiplied by its care. */
typedef struct {
    size_t count;
    uint32_t *lights;
    float *rows;     /* What the components so far leave over. */
    float *energies; /* Of each row. */
} Residual;

static void residual_free(Residual *residual) {
    free(residual->lights);
    free(residual->rows);
    free(residual->energies);
}

static float inner_product(const float *a, const float *b) {
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
    for (size_t i = 0; i < TILE_VALUES; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_scaled(float *restrict sum, float factor, const float *restrict values) {
    for (size_t i = 0; i < TILE_VALUES; i++)
        sum[i] += factor * values[i];
}

static void unpack(const Half *planes, float scale, float *values) {
    for (size_t i = 0; i < TILE_VALUES; i++)
        values[i] = scale * half_to_float(planes[i]);
}

static void fill_residual(const StageTransport *T, size_t tile, const Tolerances *tolerances,
                          Residual *residual) {
    for (uint32_t light = 0; light < T->setup.lights; light++) {
        const size_t at = tile * T->setup.lights + light;
        if (T->scales[at] == 0)
            continue;
        float *row = residual->rows + residual->count * TILE_VALUES;
        unpack(T->planes + at * TILE_VALUES,
               T->scales[at] / tolerances->whites[light] * tolerances->cares[light], row);
        residual->energies[residual->count] = inner_product(row, row);
        residual->lights[residual->count++] = light;
    }
}

/* The direction that holds most of the residual, starting from its strongest row. False if even
 * that is too weak to keep. */
static bool strongest_plane(const Residual *residual, float plane[TILE_VALUES]) {
    size_t strongest = 0;
    float total = 0, removed = 0;
    for (size_t r = 0; r < residual->count; r++) {
        total += residual->energies[r];
        strongest = residual->energies[r] > residual->energies[strongest] ? r : strongest;
    }
    if (!(total > 1))
        return false;
    memcpy(plane, residual->rows + strongest * TILE_VALUES, TILE_VALUES * sizeof(float));
    for (int step = 0; step < POWER_STEPS; step++) {
        const float per_length = 1 / sqrtf(inner_product(plane, plane));
        float next[TILE_VALUES] = {0};
        removed = 0;
        for (const float *row = residual->rows;
             row < residual->rows + residual->count * TILE_VALUES; row += TILE_VALUES) {
            const float along = inner_product(row, plane) * per_length;
            add_scaled(next, along / sqrtf(total), row);
            removed += along * along;
        }
        memcpy(plane, next, sizeof next);
    }
    return removed > 1;
}

static bool extend(Context *ctx, size_t stride, LowRank *result) {
    while (result->planes.count + TILE_VALUES > result->planes.capacity)
        if (!grow_list(ctx, &result->planes.items, &result->planes.capacity, 1))
            return false;
    result->planes.count += TILE_VALUES;
    for (size_t light = 0; light < stride; light++)
        if (!LIST_PUSH(ctx, &result->mixes, 0))
            return false;
    return LIST_PUSH(ctx, &result->scales, 0);
}

static void round_to_bytes(float plane[TILE_VALUES], int8_t *bytes) {
    float peak = 0;
    for (size_t i = 0; i < TILE_VALUES; i++)
        peak = max_f(fabsf(plane[i]), peak);
    for (size_t i = 0; i < TILE_VALUES; i++) {
        plane[i] = rintf(plane[i] * (INT8_MAX / peak));
        bytes[i] = (int8_t)plane[i];
    }
}

/* Stores the component, and takes its stored form from the residual, so rounding is mended too. */
static void peel(const Tolerances *tolerances, float plane[TILE_VALUES], size_t stride,
                 Residual *residual, float *along, LowRank *result) {
    Half *mixes = result->mixes.items + result->mixes.count - stride;
    round_to_bytes(plane, result->planes.items + result->planes.count - TILE_VALUES);
    const float per_energy = 1 / inner_product(plane, plane);
    float peak = 0;
    for (size_t r = 0; r < residual->count; r++) {
        along[r] = inner_product(residual->rows + r * TILE_VALUES, plane) * per_energy /
                   tolerances->cares[residual->lights[r]];
        peak = max_f(fabsf(along[r]), peak);
    }
    const float scale = half_scale(peak);
    result->scales.items[result->scales.count - 1] = scale;
    for (size_t r = 0; r < residual->count; r++) {
        const uint32_t light = residual->lights[r];
        float *row = residual->rows + r * TILE_VALUES;
        mixes[light] = float_to_half(along[r] / scale);
        add_scaled(row, -half_to_float(mixes[light]) * scale * tolerances->cares[light], plane);
        residual->energies[r] = inner_product(row, row);
    }
}

static double clipped_error(const float *exact, const float *error) {
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
    for (size_t i = 0; i < TILE_VALUES; i++)
        sum += square(clamp_f(exact[i], 0, 1) - clamp_f(exact[i] - error[i], 0, 1));
    return sum;
}

static void measure_errors(const StageTransport *T, size_t tile, const Tolerances *tolerances,
                           Residual *residual, double *errors) {
    float exact[TILE_VALUES], sky[TILE_VALUES] = {0}, sky_error[TILE_VALUES] = {0};
    for (size_t r = 0; r < residual->count; r++) {
        const size_t light = residual->lights[r], at = tile * T->setup.lights + light;
        float *error = residual->rows + r * TILE_VALUES;
        for (size_t i = 0; i < TILE_VALUES; i++)
            error[i] *= 1 / tolerances->cares[light];
        unpack(T->planes + at * TILE_VALUES, T->scales[at] / tolerances->whites[light], exact);
        errors[light] = clipped_error(exact, error);
        add_scaled(sky, tolerances->whites[light] / tolerances->sky_white, exact);
        add_scaled(sky_error, tolerances->whites[light] / tolerances->sky_white, error);
    }
    errors[T->setup.lights] = clipped_error(sky, sky_error);
}

HOT_LOOP static bool decompose(Context *ctx, const StageTransport *T, size_t tile,
                               const Tolerances *tolerances, Residual *residual, float *along,
                               LowRank *result) {
    const size_t stride = mix_stride(T->setup.lights);
    fill_residual(T, tile, tolerances, residual);
    float plane[TILE_VALUES];
    while (result->scales.count < highest_rank(residual->count) &&
           strongest_plane(residual, plane)) {
        if (!extend(ctx, stride, result))
            return false;
        peel(tolerances, plane, stride, residual, along, result);
    }
    measure_errors(T, tile, tolerances, residual, result->errors);
    return true;
}

bool low_rank_of_tile(Context *ctx, const StageTransport *T, size_t tile,
                      const Tolerances *tolerances, LowRank *result) {
    const size_t lights = T->setup.lights;
    SCOPED(residual_free)
    Residual residual = {0, allocate(ctx, lights, sizeof(uint32_t)),
                         allocate(ctx, lights, TILE_VALUES * sizeof(float)),
                         allocate(ctx, lights, sizeof(float))};
    SCOPED_MEMORY float *along = allocate(ctx, lights, sizeof(float));
    result->errors = allocate(ctx, lights + 1, sizeof(double));
    return residual.lights && residual.rows && residual.energies && along && result->errors &&
           decompose(ctx, T, tile, tolerances, &residual, along, result);
}

void low_rank_free(LowRank *result) {
    free(result->planes.items);
    free(result->mixes.items);
    free(result->scales.items);
    free(result->errors);
    *result = (LowRank){0};
}
