#include "photo/fit/pixel_fit.h"
#include "photo/lamps/solve.h"

_Static_assert((int)PIXEL_UNKNOWNS == (int)UNKNOWNS, "Evidence has a part for each");

/* The columns of a pixel's problem. Its own unknowns come first. */
enum { SHARED = UNKNOWNS, HEIGHT = SHARED + SHARED_UNKNOWNS, RESIDUAL, MODEL, COLUMNS };

typedef struct {
    Float at[COLUMNS];
} Row;

static const float NUDGE = 0.004f;

/* No pixel is trusted to fit better than this share of its mean. */
static const float LEAST_ERROR = 0.004f;

/* The slope of a sample's modelled value as its pixel moves. */
INLINE Float slope_along(const Shading *shading, const GreyFit *fit, Vector to_lamp, Vector move,
                         Float model) {
    const Vector moved = v_add_scaled(to_lamp, move, splat(-NUDGE));
    const Incidence light = incidence(shading, v_normalize(moved));
    const Lobes lobes = lobes_at(shading, fit->normal, fit->alpha_squared, &light);
    return (modelled(&lobes, fit->k) * v_dot(to_lamp, to_lamp) / v_dot(moved, moved) - model) /
           NUDGE;
}

static Row row_of(const LampTile *tile, float lift, const GreyFit *fit, const Basis *basis,
                  const Sample *s, size_t lamp, size_t first) {
    const Shading *shading = &tile->shading;
    const Float model = modelled(&s->lobes, fit->k),
                cosine = at_least(v_dot(fit->normal, s->light.direction), 0);
    Row row = {{[SHARED + FRESNEL] = -fit->k.diffuse * cosine * grazing(cosine),
                [RESIDUAL] = s->value - model,
                [MODEL] = model}};
    find_slopes(shading, s, fit, basis, row.at);
    /* A strength that is held at 0 cannot take up a change. */
    row.at[DIFFUSE] = only(fit->k.diffuse > 0, row.at[DIFFUSE]);
    if (shading->places) {
        const Vector to_lamp =
            v_sub(lamp_direction(shading, lamp), load_pixels(tile->places, first));
        const Vec3 from_centre = load3(shading->directions + 3 * lamp) - (Vec3){0, 0, lift};
        row.at[SHARED + CLOSENESS] =
            slope_along(shading, fit, to_lamp, load_pixels(tile->offsets, first), model);
        row.at[HEIGHT] = slope_along(shading, fit, to_lamp, v_splat((Vec3){0, 0, 1}), model);
        row.at[SHARED + LIFT] =
            row.at[HEIGHT] - model * (2 * from_centre[Z] / dot(from_centre, from_centre));
    }
    return row;
}

INLINE Float column_product(const Row *rows, size_t count, int a, int b) {
    Float sum = ZERO;
    for (size_t i = 0; i < count; i++)
        sum += rows[i].at[a] * rows[i].at[b];
    return sum;
}

/* By Gram and Schmidt. A further row for each unknown damps it, in case the photographs say nothing
 * of it. */
static void project_out(Row *rows, size_t count) {
    const Float damping = lanes_sqrt(1e-5f * column_product(rows, count, MODEL, MODEL) + 1e-20f);
    for (int own = 0; own < UNKNOWNS; own++)
        rows[count] = (Row){0}, rows[count++].at[own] = damping;
    for (int own = 0; own < UNKNOWNS; own++) {
        const Float scale = 1 / lanes_sqrt(column_product(rows, count, own, own));
        for (size_t i = 0; i < count; i++)
            rows[i].at[own] *= scale;
        for (int other = own + 1; other <= RESIDUAL; other++) {
            const Float part = column_product(rows, count, own, other);
            for (size_t i = 0; i < count; i++)
                rows[i].at[other] -= part * rows[i].at[own];
        }
    }
}

/* A pixel that the model fits badly lies in a hollow, or on an edge, and counts for little. */
static Float weigh_rows(Samples samples, const Evidence *evidence, size_t first, Row *rows) {
    const size_t count = samples.shading->count;
    Float squares = ZERO, total = splat(1e-20f);
    for (size_t i = 0; i < count; i++) {
        squares += samples.first[i].weight * sqr(rows[i].at[RESIDUAL]);
        total += samples.first[i].weight;
    }
    const Float variance = squares / total + square(LEAST_ERROR),
                scale = (float)count / (total * variance);
    for (size_t i = 0; i < count; i++) {
        const Float root =
            lanes_sqrt(samples.first[i].weight * scale * load_floats(evidence[i].trust + first));
        for (int column = 0; column < COLUMNS; column++)
            rows[i].at[column] *= root;
    }
    return lanes_sqrt(variance);
}

static void store_row(const Row *row, size_t first, Evidence *evidence) {
    store_floats(evidence->model + first, row->at[MODEL]);
    store_floats(evidence->residual + first, row->at[RESIDUAL]);
    for (size_t k = 0; k < UNKNOWNS; k++)
        store_floats(evidence->absorbed + k * TILE_PIXELS + first, row->at[k] * row->at[MODEL]);
    for (size_t k = 0; k < SHARED_UNKNOWNS; k++)
        store_floats(evidence->slopes[k] + first, row->at[SHARED + k]);
}

bool PER_ISA(find_evidence)(Context *ctx, const LampTile *tile, float lift, Evidence *evidence,
                            PixelEvidence *pixels) {
    const size_t count = tile->shading.count;
    SCOPED_MEMORY Sample *own = allocate_lines(ctx, count * sizeof(Sample));
    SCOPED_MEMORY Row *rows = allocate_lines(ctx, (count + UNKNOWNS) * sizeof(Row));
    if (!own || !rows)
        return false;
    SCOPED(restore_denormals) __attribute__((unused)) const uint32_t state = flush_denormals();
    const Samples samples = {own, own + count, &tile->shading};
    Reflectance colours;
    for (size_t first = 0; first < TILE_PIXELS; first += LANES) {
        const GreyFit fit = fit_pixels(samples, tile->photographs, first, &colours);
        const Basis basis = basis_around(fit.normal);
        for (size_t i = 0; i < count; i++)
            rows[i] = row_of(tile, lift, &fit, &basis, &own[i], i, first);
        store_floats(pixels->error + first, weigh_rows(samples, evidence, first, rows));
        project_out(rows, count);
        store_floats(pixels->A + first, column_product(rows, count, HEIGHT, HEIGHT));
        store_floats(pixels->b + first, column_product(rows, count, HEIGHT, RESIDUAL));
        for (size_t i = 0; i < count; i++)
            store_row(&rows[i], first, &evidence[i]);
    }
    return true;
}
