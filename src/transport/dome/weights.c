/* A panorama as weights for a dome's lights. */
#include "transport/dome/dome.h"

#include "base/jobs/parallel.h"
#include "base/math/isa.h"
#include "image/panorama/panorama.h"

/* Bands of rows are summed apart and then in order, so threads do not change the result. */
enum { BANDS = 32, SAMPLES_PER_EDGE = 40, BLOCK = 32 };

typedef struct {
    const Dome *dome;
    const Image *panorama;
    Size grid;         /* The texels, each cut into equal parts if hats bend much within it. */
    Size parts;        /* Of one texel. */
    float *x, *z;      /* Each grid column's direction on the horizon, and BLOCK more. */
    uint32_t *offsets; /* Of each grid column's texel in a row, in floats. */
    double *sums;      /* [band][light][channel] */
} Integral;

typedef struct {
    const float *texels;
    float sin_theta, cos_theta;
} Row;

/* One triangle's hats at BLOCK columns. Returns how many lie in it, from the first, which must. */
static size_t block_hats(const Integral *integral, const Row *row, const Facet *facet,
                         size_t column, float hats[3][BLOCK]) {
    const Vec3 per_x = facet->from_x * row->sin_theta, per_z = facet->from_z * row->sin_theta,
               level = facet->from_y * row->cos_theta;
    const float *x = integral->x + column, *z = integral->z + column;
    int inside = BLOCK;
#pragma omp simd reduction(min : inside)
    for (int i = 0; i < BLOCK; i++) {
        const float a = per_x[0] * x[i] + per_z[0] * z[i] + level[0],
                    b = per_x[1] * x[i] + per_z[1] * z[i] + level[1],
                    c = per_x[2] * x[i] + per_z[2] * z[i] + level[2];
        const float per_sum = 1 / (max_f(a, 0) + max_f(b, 0) + max_f(c, 0));
        hats[0][i] = max_f(a, 0) * per_sum, hats[1][i] = max_f(b, 0) * per_sum,
        hats[2][i] = max_f(c, 0) * per_sum;
        const int end = min_f(a, min_f(b, c)) < 0 && i > 0 ? i : BLOCK;
        inside = end < inside ? end : inside;
    }
    return (size_t)inside;
}

/* Adds the light of a run of columns in one facet to its corners. Returns the column after it. */
static size_t integrate_run(const Integral *integral, const Row *row, const Facet *facet,
                            size_t column, Rgb light[3]) {
    float hats[3][BLOCK];
    const size_t count =
        min_size(block_hats(integral, row, facet, column, hats), integral->grid.width - column);
    for (size_t i = 0; i < count; i++) {
        const Rgb L = positive_part(load_padded(row->texels + integral->offsets[column + i]));
        light[0] += L * hats[0][i], light[1] += L * hats[1][i], light[2] += L * hats[2][i];
    }
    return column + count;
}

static void integrate_row(const Integral *integral, size_t y, double *sums) {
    const Dome *dome = integral->dome;
    const double theta = M_PI * ((double)y + 0.5) / integral->grid.height,
                 solid_angle = texel_solid_angle(integral->grid, y);
    const Row row = {image_pixel(integral->panorama,
                                 y / integral->parts.height * integral->panorama->size.width),
                     (float)sin(theta), (float)cos(theta)};
    int32_t triangle = 0;
    for (size_t column = 0; column < integral->grid.width;) {
        const Vec3 d = {row.sin_theta * integral->x[column], row.cos_theta,
                        row.sin_theta * integral->z[column]};
        Vec3 hats;
        if (!dome_locate(dome, d, &triangle, &hats)) {
            column++;
            continue;
        }
        Rgb light[3] = {BLACK, BLACK, BLACK};
        column = integrate_run(integral, &row, &dome->facets[triangle], column, light);
        for (size_t k = 0; k < 3; k++)
            for (size_t c = 0; c < 3; c++)
                sums[3 * (size_t)dome->triangles[3 * (size_t)triangle + k] + c] +=
                    solid_angle * light[k][c];
    }
}

HOT_LOOP(bool, integrate_band, (Context * ctx, void *job, size_t band), ctx, job, band) {
    (void)ctx;
    const Integral *integral = job;
    const size_t rows = integral->grid.height;
    for (size_t row = band * rows / BANDS; row < (band + 1) * rows / BANDS; row++)
        integrate_row(integral, row, integral->sums + 3 * band * integral->dome->lights);
    return true;
}

/* The angle between samples at which the midpoint rule follows the hats. */
static double sample_spacing(const Dome *dome) {
    double covered = 0;
    for (size_t light = 0; light < dome->lights; light++)
        covered += dome->solid_angles[light];
    const double edge = sqrt(4 / sqrt(3) * covered / dome->triangle_count);
    return fmin(fmax(edge / SAMPLES_PER_EDGE, 0.001), 0.01);
}

bool dome_weights(Context *ctx, const Dome *dome, const Image *panorama, float rotate,
                  float *weights) {
    if (dome->triangle_count == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "the dome has no triangles to take a panorama's light");
    const double spacing = sample_spacing(dome);
    const Size parts = {(uint32_t)ceil(2 * M_PI / panorama->size.width / spacing),
                        (uint32_t)ceil(M_PI / panorama->size.height / spacing)};
    const Size grid = {parts.width * panorama->size.width, parts.height * panorama->size.height};
    const size_t values = 3 * (size_t)dome->lights;
    SCOPED_MEMORY float *x = allocate(ctx, grid.width + BLOCK, 2 * sizeof(float));
    SCOPED_MEMORY uint32_t *offsets = allocate(ctx, grid.width, sizeof(uint32_t));
    SCOPED_MEMORY double *sums = allocate(ctx, BANDS * values, sizeof(double));
    if (!x || !offsets || !sums)
        return false;
    Integral integral = {dome, panorama, grid, parts, x, x + grid.width + BLOCK, offsets, sums};
    for (uint32_t column = 0; column < grid.width; column++) {
        const double phi = 2 * M_PI * (column + 0.5) / grid.width - radians(rotate);
        x[column] = (float)sin(phi), integral.z[column] = (float)-cos(phi);
        offsets[column] = column / parts.width * panorama->channels;
    }
    if (!parallel_for(ctx, NO_PROGRESS, BANDS, integrate_band, &integral))
        return false;
    for (size_t k = 0; k < values; k++) {
        double sum = 0;
        for (size_t band = 0; band < BANDS; band++)
            sum += sums[band * values + k];
        const double solid_angle = dome->solid_angles[k / 3];
        weights[k] = solid_angle > 0 ? (float)(sum / solid_angle) : 0;
    }
    return true;
}

double dome_energy(const Dome *dome, const float *weights) {
    double energy = 0;
    for (size_t light = 0; light < dome->lights; light++)
        energy += dome->solid_angles[light] * sum3(load3(weights + 3 * light));
    return energy;
}

double share_outside(const Dome *dome, const float *weights, double whole) {
    return dome->has_rim && whole > 0 ? fmax(1 - dome_energy(dome, weights) / whole, 0) : 0;
}
