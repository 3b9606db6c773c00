#include "dome/weights.h"

#include "base/parallel.h"
#include "image/panorama.h"

/* Bands of rows are summed apart and then in order, so threads do not change the result. */
enum { BANDS = 32, SAMPLES_PER_EDGE = 40 };

typedef struct {
    const Dome *dome;
    const Image *panorama;
    Size grid;     /* The texels, each cut into equal parts if hats bend much within it. */
    Size parts;    /* Of one texel. */
    Vec2 *bearing; /* x and z of each grid column's direction, on the horizon. */
    double *sums;  /* [band][light][channel] */
} Integral;

/* Light that has fallen in one triangle, for its three corners. */
typedef struct {
    int32_t triangle;
    Rgb light[3];
} Catch;

static void deposit(const Dome *dome, const Catch *caught, double solid_angle, double *sums) {
    for (size_t k = 0; k < 3; k++) {
        double *sum = sums + 3 * (size_t)dome->triangles[3 * (size_t)caught->triangle + k];
        for (int c = 0; c < 3; c++)
            sum[c] += solid_angle * caught->light[k][c];
    }
}

static void integrate_row(const Integral *integral, size_t row, double *sums) {
    const double theta = M_PI * ((double)row + 0.5) / integral->grid.height;
    const double solid_angle = texel_solid_angle(integral->grid, row);
    const float sin_theta = (float)sin(theta), cos_theta = (float)cos(theta);
    const size_t width = integral->panorama->size.width,
                 first = row / integral->parts.height * width;

    const Vec2 *bearing = integral->bearing;
    Catch caught = {0};
    int32_t triangle = 0;
    for (size_t texel = first; texel < first + width; texel++) {
        const Rgb L = panorama_texel(integral->panorama, texel);
        for (size_t part = 0; part < integral->parts.width; part++, bearing++) {
            const Vec3 d = {sin_theta * bearing->x, cos_theta, sin_theta * bearing->y};
            Vec3 hats;
            if (!dome_locate(integral->dome, d, &triangle, &hats))
                continue;
            if (triangle != caught.triangle) {
                deposit(integral->dome, &caught, solid_angle, sums);
                caught = (Catch){.triangle = triangle};
            }
            for (int k = 0; k < 3; k++)
                caught.light[k] += L * hats[k];
        }
    }
    deposit(integral->dome, &caught, solid_angle, sums);
}

static bool integrate_band(Context *ctx, void *job, size_t band) {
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
    SCOPED_MEMORY Vec2 *bearing = allocate(ctx, grid.width, sizeof(Vec2));
    SCOPED_MEMORY double *sums = allocate(ctx, BANDS * values, sizeof(double));
    if (!bearing || !sums)
        return false;
    for (size_t column = 0; column < grid.width; column++) {
        const double phi = 2 * M_PI * ((double)column + 0.5) / grid.width - radians(rotate);
        bearing[column] = (Vec2){(float)sin(phi), (float)-cos(phi)};
    }

    Integral integral = {dome, panorama, grid, parts, bearing, sums};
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
