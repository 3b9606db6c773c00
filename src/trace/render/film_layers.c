#include "trace/render/film.h"

#include "base/jobs/parallel.h"

typedef struct {
    const Film *film;
    GuideImage guides;
    Rgb *filtered; /* Both layers, in box pixels. */
    Image *picture;
} LayerFilter;

bool film_add_layers(Context *ctx, Film *film) {
    const size_t pixels = pixel_count(film->size);
    film->guides = allocate(ctx, pixels, sizeof(Guide));
    film->layers[LAYER_SUBSURFACE] = allocate(ctx, pixels, sizeof(Rgb));
    film->layers[LAYER_BOUNCED] = allocate(ctx, pixels, sizeof(Rgb));
    return film->guides && film->layers[LAYER_SUBSURFACE] && film->layers[LAYER_BOUNCED];
}

static bool denoise_row(Context *ctx, void *own_job, size_t y) {
    (void)ctx;
    const LayerFilter *job = own_job;
    const uint32_t width = job->film->size.width;
    for (uint32_t x = 0; x < width; x++)
        for (Layer layer = LAYER_SUBSURFACE; layer < LAYER_COUNT; layer++)
            job->filtered[y * width + x] +=
                denoise_pixel(&job->guides, layer, x, (uint32_t)y, job->film->layers[layer]) /
                (float)job->guides.paths;
    return true;
}

static float weight_at(const Film *film, int pixels) {
    return film->profile[(int)min_f(fabsf((float)pixels) * FILTER_STEPS / film->filter.radius,
                                    FILTER_STEPS)];
}

/* Through the film's own filter, at the pixels' centres. */
static bool add_row(Context *ctx, void *own_job, size_t row) {
    (void)ctx;
    const LayerFilter *job = own_job;
    const int width = (int)job->film->size.width, height = (int)job->film->size.height;
    const int reach = (int)job->film->filter.radius, y = (int)row;
    for (int x = 0; x < width; x++) {
        Rgb sum = BLACK;
        float total = 0;
        for (int v = clamp_i(y - reach, 0, y); v <= y + reach && v < height; v++)
            for (int u = clamp_i(x - reach, 0, x); u <= x + reach && u < width; u++) {
                const float weight = weight_at(job->film, u - x) * weight_at(job->film, v - y);
                sum += weight * job->filtered[(size_t)v * (size_t)width + (size_t)u];
                total += weight;
            }
        image_add(job->picture, row * (size_t)width + (size_t)x, sum / total);
    }
    return true;
}

bool film_develop_layers(Context *ctx, const Film *film, Vec3 eye, PixelCone cone, uint32_t paths,
                         Image *picture) {
    for (size_t i = 0; i < pixel_count(film->size); i++)
        guide_finish(&film->guides[i], eye, cone, paths);
    SCOPED_MEMORY Rgb *filtered = allocate(ctx, pixel_count(film->size), sizeof(Rgb));
    LayerFilter job = {film, {film->guides, film->size, paths}, filtered, picture};
    return filtered && parallel_for(ctx, NO_PROGRESS, film->size.height, denoise_row, &job) &&
           parallel_for(ctx, NO_PROGRESS, film->size.height, add_row, &job);
}
