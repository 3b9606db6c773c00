/* Turns samples of light into pixels, through a reconstruction filter. */
#pragma once

#include "trace/path/denoise.h"
#include "trace/render/splat_buffer.h"

enum { FILTER_STEPS = 256 };

typedef struct {
    double rgb[3], alpha, weight;
} FilmPixel;

/* Declare it SCOPED(film_free). */
typedef struct {
    Size size;
    Filter filter;
    float profile[FILTER_STEPS + 1]; /* From the centre to the radius. */
    FilmPixel *pixels;               /* Weighted means of the camera's own samples. */
    SplatBuffer splats;              /* Sums of light that other paths bring. May be absent. */

    /* For denoising only. These are sums over each pixel's own paths. */
    Guide *guides;
    Rgb *layers[LAYER_COUNT]; /* Direct light stays in `pixels`. */
} Film;

bool film_new(Context *ctx, Size size, Filter filter, Film *film);
void film_free(Film *film);

/* From any thread. It goes to one pixel under the filter, which `u` chooses. */
void film_add_splat(const Film *film, Vec2 position, Rgb L, Vec2 u);

/* Sets one pixel of the picture from its samples, without the splats. */
void film_mean(const Film *film, size_t index, Image *picture);

Image *film_develop(Context *ctx, const Film *film, uint32_t channels);

/* A film's bounced and subsurface light, kept apart to be filtered. */

enum { LAYERED_PIXEL_BYTES = sizeof(Guide) + 3 * sizeof(Rgb) };

bool film_add_layers(Context *ctx, Film *film);

/* Filters them, and adds them to the developed picture. */
bool film_develop_layers(Context *ctx, const Film *film, Vec3 eye, PixelCone cone, uint32_t paths,
                         Image *picture);
