/* Brings the last few lights within their budget of error, with components that are made from their
 * errors in their worst tiles. That is much quicker than fitting every tile again. */
#include "transport/compress/rank_solver.h"

#include "base/math/isa.h"

static bool is_over(const TopUp *top_up, size_t light) {
    return top_up->errors[light] > top_up->budget;
}

static int larger_first(const void *a, const void *b) {
    const float x = *(const float *)a, y = *(const float *)b;
    return (x < y) - (x > y);
}

/* Room for the rounding of the new components. More of it makes a larger file. */
static const double ROUNDING_MARGIN = 0.995;

bool top_up_plan(Context *ctx, const LowRank *tiles, size_t tile_count, size_t lights,
                 TopUp *top_up) {
    SCOPED_MEMORY float *errors = allocate(ctx, tile_count, sizeof(float));
    top_up->cutoffs = allocate(ctx, lights, sizeof(float));
    if (!errors || !top_up->cutoffs)
        return false;
    for (size_t light = 0; light < lights; light++) {
        if (!is_over(top_up, light))
            continue;
        for (size_t k = 0; k < tile_count; k++)
            errors[k] = tiles[k].errors[light];
        qsort(errors, tile_count, sizeof(float), larger_first);
        double left = top_up->errors[light];
        for (size_t k = 0; k < tile_count && left > ROUNDING_MARGIN * top_up->budget; k++) {
            left -= errors[k];
            top_up->cutoffs[light] = errors[k];
        }
    }
    return true;
}

void top_up_free(TopUp *top_up) { free(top_up->cutoffs); }

/* One tile under a light that is over its budget, in units of the light's white. */
typedef struct {
    Plane exact, residual;
    size_t light;
    bool is_planned;
} Column;

/* `shares` is scratch, with three floats for each component. */
static void fill_column(const TopUp *top_up, Planes exact, const LowRank *tile, size_t light,
                        float *shares, Column *column) {
    const Kernels kernels = best_kernels();
    column->light = light;
    column->is_planned = tile->errors[light] >= top_up->cutoffs[light];
    kernels.unpack((const Half *)exact.values + light * TILE_VALUES, TILE_VALUES,
                   exact.scales[light] / top_up->metric->normalisation[light], column->exact);
    for (size_t k = 0; k < tile->rank; k++)
        store3(shares + 3 * k,
               splat3(half_to_float(tile->mixes[k * mix_stride(exact.count) + light])));
    kernels.weighted_sum(&(Planes){tile->planes, tile->scales, tile->rank, true}, shares,
                         column->residual);
    for (size_t i = 0; i < TILE_VALUES; i++)
        column->residual[i] = column->exact[i] - column->residual[i];
}

/* Gives a light its least-squares share of the plane v, unless that is no gain once clipped. */
static Half take_share(const TopUp *top_up, const float *v, Column *column, LowRank *tile) {
    const Half mix = float_to_half(inner_product(column->residual, v, TILE_VALUES) /
                                   inner_product(v, v, TILE_VALUES));
    const float share = half_to_float(mix);
    Plane found;
    for (size_t i = 0; i < TILE_VALUES; i++)
        found[i] = column->exact[i] - column->residual[i] + share * v[i];
    const float error = clipped_error(column->exact, found, 1);
    if (!(error < tile->errors[column->light]))
        return 0;
    for (size_t i = 0; i < TILE_VALUES; i++)
        column->residual[i] -= share * v[i];
    top_up->errors[column->light] += (double)error - tile->errors[column->light];
    tile->errors[column->light] = error;
    return mix;
}

/* Adds a residual as a component, which all the columns share. The tile has room for it. */
HOT_LOOP(void, add_component,
         (const TopUp *top_up, size_t lights, const float *residual, Column *columns, size_t count,
          LowRank *tile),
         top_up, lights, residual, columns, count, tile) {
    Plane v;
    memcpy(v, residual, sizeof v);
    const size_t k = tile->rank++;
    tile->scales[k] = round_plane(v, tile->planes + k * TILE_VALUES);
    Half *mix = tile->mixes + k * mix_stride(lights);
    memset(mix, 0, mix_stride(lights) * sizeof(Half));
    float in_sky = 0;
    for (Column *column = columns; column < columns + count; column++) {
        mix[column->light] = take_share(top_up, v, column, tile);
        in_sky += half_to_float(mix[column->light]) *
                  (top_up->metric->normalisation[column->light] / top_up->metric->sky_white);
    }
    /* The triangle inequality. */
    const float sky_error = square(sqrtf(tile->errors[lights]) +
                                   fabsf(in_sky) * sqrtf(inner_product(v, v, TILE_VALUES)));
    top_up->errors[lights] += (double)sky_error - tile->errors[lights];
    tile->errors[lights] = sky_error;
}

bool top_up_tile(Context *ctx, const TopUp *top_up, Planes exact, LowRank *tile) {
    const size_t lights = exact.count;
    size_t count = 0;
    bool is_planned = false;
    for (size_t light = 0; light < lights; light++)
        if (is_over(top_up, light) && tile->errors[light] > 0) {
            count++;
            is_planned |= tile->errors[light] >= top_up->cutoffs[light];
        }
    if (!is_planned)
        return true;

    SCOPED_MEMORY Column *columns = allocate(ctx, count, sizeof(Column));
    SCOPED_MEMORY float *shares = allocate(ctx, tile->rank, sizeof(float[3]));
    if (!columns || !shares)
        return false;
    for (size_t light = 0, n = 0; light < lights; light++)
        if (is_over(top_up, light) && tile->errors[light] > 0)
            fill_column(top_up, exact, tile, light, shares, &columns[n++]);
    for (size_t n = 0; n < count && tile->rank < highest_rank(lights); n++) {
        const size_t light = columns[n].light;
        if (!columns[n].is_planned || !is_over(top_up, light) ||
            !(inner_product(columns[n].residual, columns[n].residual, TILE_VALUES) > 1e-30f))
            continue;
        if (!low_rank_reserve(ctx, tile, tile->rank + 1, lights))
            return false;
        add_component(top_up, lights, columns[n].residual, columns, count, tile);
    }
    return true;
}
