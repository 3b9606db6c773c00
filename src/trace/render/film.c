#include "trace/render/film.h"

#include "base/limits.h"

/* `x` runs from 0 to 1 at the radius. A Gaussian is lowered to end at 0. */
static float filter_profile(FilterKind kind, float x) {
    return kind == FILTER_TENT ? 1 - x : kind == FILTER_GAUSSIAN ? expf(-8 * x * x) - expf(-8) : 1;
}

bool film_new(Context *ctx, Size size, Filter filter, Film *film) {
    *film = (Film){.size = size,
                   .filter = filter,
                   .pixels = allocate(ctx, pixel_count(size), sizeof(FilmPixel))};
    for (int i = 0; i < FILTER_STEPS; i++)
        film->profile[i] = filter_profile(filter.kind, ((float)i + 0.5f) / FILTER_STEPS);
    return film->pixels != NULL;
}

void film_free(Film *film) {
    free(film->pixels);
    free(film->guides);
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        free(film->layers[layer]);
    splat_buffer_free(&film->splats);
}

/* The pixels along one axis that a position reaches. */
typedef struct {
    int first, count;
    float weights[2 * MAX_FILTER_RADIUS + 1];
} Reach;

static void reach_from(const Film *film, float position, uint32_t extent, Reach *reach) {
    if (film->filter.kind == FILTER_BOX) {
        reach->first = (int)position;
        reach->count = 1;
        reach->weights[0] = 1;
        return;
    }
    const float radius = film->filter.radius;
    reach->first = (int)max_f(position + 0.5f - radius, 0);
    reach->count = clamp_i((int)(position - 0.5f + radius), 0, (int)extent - 1) + 1 - reach->first;
    for (int k = 0; k < reach->count; k++) {
        const float steps =
            fabsf((float)(reach->first + k) + 0.5f - position) * (FILTER_STEPS / radius);
        reach->weights[k] = film->profile[(int)min_f(steps, FILTER_STEPS)];
    }
}

/* One pixel by weight. `gain` is multiplied by the sum of the weights. */
static size_t pick_pixel(const Film *film, float position, uint32_t extent, float u, float *gain) {
    Reach reach;
    reach_from(film, position, extent, &reach);
    float total = 0;
    for (int k = 0; k < reach.count; k++)
        total += reach.weights[k];
    *gain *= total;
    int k = 0;
    for (float left = u * total; k + 1 < reach.count && left >= reach.weights[k]; k++)
        left -= reach.weights[k];
    return (size_t)reach.first + (size_t)k;
}

void film_add_splat(const Film *film, Vec2 position, Rgb L, Vec2 u) {
    float gain = 1;
    const size_t x = pick_pixel(film, position.x, film->size.width, u.x, &gain);
    const size_t y = pick_pixel(film, position.y, film->size.height, u.y, &gain);
    splat_add(&film->splats, y * film->size.width + x, L * gain);
}

/* The integral of a pixel's filter along one axis, over the film. */
static float filter_mass(const Film *film, size_t pixel, uint32_t extent) {
    const float centre = (float)pixel + 0.5f, step = film->filter.radius / FILTER_STEPS;
    float mass = 0;
    for (int i = 0; i < FILTER_STEPS; i++) {
        const float offset = ((float)i + 0.5f) * step;
        mass +=
            film->profile[i] * (float)((centre - offset > 0) + (centre + offset < (float)extent));
    }
    return mass * step;
}

void film_mean(const Film *film, size_t index, Image *picture) {
    const FilmPixel *sum = &film->pixels[index];
    float *pixel = image_pixel(picture, index);
    for (size_t c = 0; c < picture->channels && sum->weight > 0; c++)
        pixel[c] = (float)fmin((c < 3 ? sum->rgb[c] : sum->alpha) / sum->weight, 1e38);
}

Image *film_develop(Context *ctx, const Film *film, uint32_t channels) {
    const Size size = film->size;
    SCOPED_IMAGE Image *picture = image_new(ctx, size, channels);
    SCOPED_MEMORY float *column_mass = allocate(ctx, size.width, sizeof(float));
    if (!picture || !column_mass)
        return NULL;
    for (size_t x = 0; x < size.width; x++)
        column_mass[x] = filter_mass(film, x, size.width);

    for (size_t y = 0, i = 0; y < size.height; y++) {
        const float row_mass = filter_mass(film, y, size.height);
        for (size_t x = 0; x < size.width; x++, i++) {
            film_mean(film, i, picture);
            if (film->splats.sums)
                image_add(picture, i, splat_sum(&film->splats, i) / (row_mass * column_mass[x]));
        }
    }
    return TAKE(picture);
}
