#include "lighting/sources/split.h"

#include "image/panorama/panorama.h"

/* Cells start this small, or smaller under a fine dome. The hard part of a bright one is quartered
 * until no lamp has more than this share of the energy. */
enum { LEAST_ROWS = 64, MOST_QUARTERINGS = 14 };
static const float LARGEST_SHARE = 1.0f / 2048;

typedef struct {
    const Image *panorama;
    float threshold; /* Of r + g + b. */
    Split *split;
} Splitting;

/* In texels. */
typedef struct {
    double left, top, width, height;
} Cell;

typedef struct {
    Rgb irradiance;
    double x, y, spacing; /* Times r + g + b. */
} Moments;

static void add_moments(Moments *sums, Rgb irradiance, double x, double y, float spacing) {
    const double energy = sum3(irradiance);
    *sums = (Moments){sums->irradiance + irradiance, sums->x + energy * x, sums->y + energy * y,
                      sums->spacing + energy * spacing};
}

static double band_angle(Size size, double top, double bottom) {
    const double scale = M_PI / size.height / 2;
    return 4 * M_PI / size.width * sin((top + bottom) * scale) * sin((bottom - top) * scale);
}

static void integrate(const Splitting *job, Cell cell, Moments *soft, Moments *hard) {
    const Size size = job->panorama->size;
    const double right = fmin(cell.left + cell.width, size.width),
                 bottom = fmin(cell.top + cell.height, size.height);
    for (size_t row = (size_t)cell.top; (double)row < bottom; row++) {
        const double y0 = fmax(cell.top, (double)row), y1 = fmin(bottom, (double)row + 1);
        const double angle = band_angle(size, y0, y1);
        for (size_t column = (size_t)cell.left; (double)column < right; column++) {
            const double x0 = cell.left > (double)column ? cell.left : (double)column,
                         x1 = right < (double)column + 1 ? right : (double)column + 1;
            const Rgb L = panorama_texel(job->panorama, row * size.width + column);
            const Rgb E = L * (float)(angle * (x1 - x0));
            const float share = min_f(job->threshold / sum3(L), 1),
                        spacing = spacing_at(job->split, L);
            add_moments(soft, E * share, (x0 + x1) / 2, (y0 + y1) / 2, spacing);
            if (share < 1)
                add_moments(hard, E * (1 - share), (x0 + x1) / 2, (y0 + y1) / 2, spacing);
        }
    }
}

static bool add_lamp(Context *ctx, const Splitting *job, Cell cell, const Moments *sums,
                     VirtualLamps *lamps) {
    const Size size = job->panorama->size;
    const double energy = sum3(sums->irradiance);
    if (!(energy > 0 && energy < INFINITY))
        return true;
    const Vec2 uv = {(float)(sums->x / energy / size.width),
                     (float)(sums->y / energy / size.height)};
    const float across = (float)(2 * M_PI * cell.width / size.width) * sinf(PI * uv.y),
                down = (float)(M_PI * cell.height / size.height);
    return LIST_PUSH(ctx, lamps,
                     (VirtualLamp){latlong_direction(uv), sums->irradiance,
                                   .spacing = (float)(sums->spacing / energy),
                                   .variance = (square(across) + square(down)) / 12});
}

static bool add_cell(Context *ctx, const Splitting *job, Cell cell, int quarterings) {
    Moments soft = {0}, hard = {0};
    integrate(job, cell, &soft, &hard);
    if (quarterings == 0 && !add_lamp(ctx, job, cell, &soft, &job->split->soft))
        return false;
    if (!(sum3(hard.irradiance) > LARGEST_SHARE * job->split->energy) ||
        quarterings == MOST_QUARTERINGS)
        return add_lamp(ctx, job, cell, &hard, &job->split->hard);
    const double width = cell.width / 2, height = cell.height / 2;
    for (int k = 0; k < 4; k++)
        if (!add_cell(
                ctx, job,
                (Cell){cell.left + (k & 1) * width, cell.top + (k >> 1) * height, width, height},
                quarterings + 1))
            return false;
    return true;
}

bool split_panorama(Context *ctx, const Image *panorama, float threshold, uint32_t dome_lights,
                    Split *split) {
    split->energy = (float)fmin(panorama_energy(panorama), 1e38);
    const Splitting job = {panorama, threshold, split};
    size_t rows = LEAST_ROWS;
    while (rows * rows < 16 * (size_t)dome_lights)
        rows *= 2;
    const double width = panorama->size.width / (2.0 * (double)rows),
                 height = panorama->size.height / (double)rows;
    for (size_t y = 0; y < rows && split->energy > 1e-30f; y++)
        for (size_t x = 0; x < 2 * rows; x++)
            if (!add_cell(ctx, &job, (Cell){(double)x * width, (double)y * height, width, height},
                          0))
                return false;
    return true;
}

void split_free(Split *split) {
    free(split->soft.items);
    free(split->hard.items);
}

void add_dome_weights(const VirtualLamps *lamps, const Frame *turn, const Dome *dome,
                      float *weights) {
    int32_t triangle = 0;
    for (size_t i = 0; i < lamps->count; i++) {
        const VirtualLamp *lamp = &lamps->items[i];
        Vec3 hats;
        if (!dome_locate(dome, to_world(turn, lamp->direction), &triangle, &hats))
            continue;
        for (size_t k = 0; k < 3; k++) {
            const size_t light = dome->triangles[3 * (size_t)triangle + k];
            store3(weights + 3 * light,
                   load3(weights + 3 * light) +
                       lamp->irradiance * (hats[k] / (float)dome->solid_angles[light]));
        }
    }
}
