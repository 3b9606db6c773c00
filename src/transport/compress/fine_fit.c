#include "transport/compress/fine_fit.h"

#include "base/math/cholesky.h"
#include "transport/compress/tile_svd.h"

/* The least RMS that a component must have under a typical hat, and that a fine light must add to
 * its parents. Both are shares of what the tile would show if it faced the light. */
static const float LEAST_COMPONENT = 0.003f;
static const float LEAST_DETAIL = 0.01f;

/* Most light comes from wide sources, so the hats of the three levels from BASE_LIGHTS down count
 * alike, though each has a quarter as many as the last. */
enum { LEVELS = 3, HATS = 642 + 162 + 42 };

/* Declare it SCOPED(fit_free). */
typedef struct {
    const Dome *dome;
    const Plane *pictures;
    const bool *is_lit;
    float unit; /* The length of a plane that has the tile's brightness in every pixel. */
    TileSvd svd;
    size_t rank;
    float scales[MOST_FINE_RANK];
    int8_t components[MOST_FINE_RANK][TILE_VALUES];
    float mixes[FINE_LIGHTS][MOST_FINE_RANK];
    int8_t bytes[FINE_LIGHTS][MOST_FINE_RANK];
    uint16_t lights[FINE_LIGHTS];
    size_t count;
} Fit;

static void fit_free(Fit **fit) {
    if (*fit)
        svd_free(&(*fit)->svd);
    free(*fit);
}

/* Each of the next coarser level's hats is a mean of those of a level with `count` lights. */
static void blur_level(const Dome *dome, const Plane *from, const bool *is_lit, uint32_t count,
                       float gain, Plane *to) {
    const uint32_t coarser = coarser_level(count);
    memset(to, 0, coarser * sizeof(Plane));
    for (size_t light = 0; light < count; light++)
        for (size_t k = 0; k < (light < coarser ? 1 : 2) && (!is_lit || is_lit[light]); k++)
            add_scaled(to[light < coarser ? light : dome->parents[light][k]],
                       gain / (light < coarser ? 4 : 8), from[light], TILE_VALUES);
}

static void fill_hats(Fit *fit, float gain) {
    TileSvd *svd = &fit->svd;
    Plane *level = svd->A;
    blur_level(fit->dome, fit->pictures, fit->is_lit, FINE_LIGHTS, gain, level);
    for (uint32_t k = 1, count = BASE_LIGHTS; k < LEVELS;
         k++, level += count, count = coarser_level(count))
        blur_level(fit->dome, level, NULL, count, 2, level + count);
    svd->rows = 0;
    for (size_t hat = 0; hat < HATS; hat++)
        if (largest_magnitude(svd->A[hat], TILE_VALUES) > 0)
            memmove(svd->A[svd->rows++], svd->A[hat], sizeof(Plane));
    svd->stride = round_up(svd->rows, VALUE_GROUP);
    memset(svd->A + svd->rows, 0, (svd->stride - svd->rows) * sizeof(Plane));
}

/* Leaves them in the SVD's V too, as they are stored. */
static void find_components(Fit *fit) {
    TileSvd *svd = &fit->svd;
    svd_refine(svd);
    fit->rank = min_size(svd_refine(svd), MOST_FINE_RANK - 1);
    const float first_gain = inner_product(svd_mix(svd, 0), svd_mix(svd, 0), svd->stride);

    /* The first is so strong that what its rounding loses may be worth a component. */
    float *lost = svd->V[fit->rank];
    memcpy(lost, svd->V[0], sizeof(Plane));
    for (size_t k = 0; k < fit->rank; k++)
        fit->scales[k] = round_plane(svd->V[k], fit->components[k]);
    add_scaled(lost, -1, svd->V[0], TILE_VALUES);
    const float loss = inner_product(lost, lost, TILE_VALUES);
    if (fit->rank > 0 && first_gain * loss > 1) {
        for (size_t i = 0; i < TILE_VALUES; i++)
            lost[i] /= sqrtf(loss);
        fit->scales[fit->rank] = round_plane(lost, fit->components[fit->rank]);
        fit->rank++;
    }
    memset(svd->V + fit->rank, 0, (round_up(fit->rank, ROW_GROUP) - fit->rank) * sizeof(Plane));
}

/* By least squares, since rounding has left the components not quite orthonormal. */
static void find_mixes(Fit *fit) {
    const Kernels *kernels = &fit->svd.kernels;
    const size_t rank = fit->rank, padded = round_up(rank, ROW_GROUP);
    _Alignas(CACHE_LINE) Plane dual[MOST_FINE_RANK];
    float products[MOST_FINE_RANK][MOST_FINE_RANK];
    double gram[MOST_FINE_RANK * MOST_FINE_RANK];
    kernels->inner_products(fit->svd.V[0], padded, fit->svd.V[0], padded, products[0],
                            MOST_FINE_RANK);
    for (size_t i = 0; i < rank * rank; i++)
        gram[i] = products[i / rank][i % rank];
    cholesky_factor(gram, rank);
    for (size_t k = 0; k < padded; k++) {
        double column[MOST_FINE_RANK] = {0};
        column[k] = k < rank;
        cholesky_solve(gram, rank, column);
        for (size_t j = 0; j < rank; j++)
            products[k][j] = (float)column[j];
    }
    memset(dual, 0, padded * sizeof(Plane));
    kernels->add_product((Coefficients){products[0], MOST_FINE_RANK, 1}, fit->svd.V[0], rank,
                         dual[0], padded);
    for (size_t light = 0; light < FINE_LIGHTS; light += ROW_GROUP) {
        const size_t first = min_size(light, FINE_LIGHTS - ROW_GROUP);
        if (memchr(fit->is_lit + first, true, ROW_GROUP))
            kernels->inner_products(fit->pictures[first], ROW_GROUP, dual[0], padded,
                                    fit->mixes[first], MOST_FINE_RANK);
    }
}

/* A later light's detail is taken from its parents as they are stored. */
static void list_lights(Fit *fit) {
    float steps[MOST_FINE_RANK] = {0};
    for (size_t light = 0; light < FINE_LIGHTS; light++)
        for (size_t k = 0; k < fit->rank; k++)
            steps[k] = max_f(fabsf(fit->mixes[light][k]) / INT8_MAX, max_f(steps[k], 1e-30f));
    for (size_t light = 0; light < FINE_LIGHTS; light++) {
        const bool is_base = light < BASE_LIGHTS;
        const uint16_t *parents = fit->dome->parents[light];
        float *mix = fit->mixes[light], length2 = 0;
        for (size_t k = 0; k < fit->rank; k++) {
            mix[k] -= is_base ? 0 : (fit->mixes[parents[0]][k] + fit->mixes[parents[1]][k]) / 2;
            const float whole = clamp_f(rintf(mix[k] / steps[k]), -INT8_MAX, INT8_MAX);
            fit->bytes[fit->count][k] = (int8_t)whole;
            mix[k] = whole * steps[k];
            length2 += square(mix[k] / fit->unit);
        }
        if (length2 > (is_base ? 0 : square(LEAST_DETAIL)))
            fit->lights[fit->count++] = (uint16_t)light;
    }
    for (size_t k = 0; k < fit->rank; k++)
        fit->scales[k] *= steps[k];
}

HOT_LOOP(bool, solve, (Fit * fit), fit) {
    fill_hats(fit, 1 / (LEAST_COMPONENT * fit->unit * sqrtf(LEVELS * BASE_LIGHTS / 2.0f)));
    if (fit->svd.rows > 0)
        find_components(fit);
    if (fit->rank > 0)
        find_mixes(fit), list_lights(fit);
    return fit->count > 0;
}

static bool write_entry(Context *ctx, const Fit *fit, Bytes *entry) {
    const FineHead head = {(uint32_t)fit->rank, (uint32_t)fit->count};
    FineHead *memory = allocate(ctx, fine_entry_bytes(head), 1);
    if (!memory)
        return false;
    *memory = head;
    *entry = (Bytes){(const uint8_t *)memory, fine_entry_bytes(head)};
    const FineTile tile = fine_tile_in(memory);
    memcpy((void *)tile.planes.scales, fit->scales, fit->rank * sizeof(float));
    memcpy((void *)tile.planes.values, fit->components, fit->rank * TILE_VALUES);
    memcpy((void *)tile.listed.lights, fit->lights, fit->count * sizeof(uint16_t));
    for (size_t l = 0; l < fit->count; l++)
        memcpy((void *)(tile.listed.mixes + l * fit->rank), fit->bytes[l], fit->rank);
    return true;
}

bool fit_fine_tile(Context *ctx, const Dome *dome, const Tile *tile, size_t lights,
                   const Plane *pictures, const bool *is_lit, Bytes *entry) {
    const float unit = tile_brightness(tile, lights) / PI * sqrtf(covered_values(tile));
    if (!(unit > 1e-20f && unit < INFINITY))
        return true;
    SCOPED(fit_free) Fit *fit = allocate(ctx, 1, sizeof(Fit));
    if (!fit || !svd_new(ctx, HATS, MOST_FINE_RANK, &fit->svd))
        return false;
    fit->dome = dome, fit->pictures = pictures, fit->is_lit = is_lit, fit->unit = unit;
    return !solve(fit) || write_entry(ctx, fit, entry);
}
