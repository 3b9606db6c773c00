/* From one lat-long to another. Texels overlap in rectangles, so their shares are exact. */
#include "base/jobs/parallel.h"
#include "image/panorama/unwrap.h"

typedef struct {
    const Image *from;
    Image *to;
    double turn;
} Resizing;

/* Of the band between two colatitudes, which run from 0 to 1. */
static double band_area(double top, double bottom) { return cos(M_PI * top) - cos(M_PI * bottom); }

static void average_rows(const Image *from, double top, double bottom, Rgb *means) {
    const size_t width = from->size.width;
    const double height = from->size.height;
    for (size_t y = (size_t)(top * height); (double)y / height < bottom; y++) {
        const float share = (float)(band_area(fmax((double)y / height, top),
                                              fmin((double)(y + 1) / height, bottom)) /
                                    band_area(top, bottom));
        for (size_t x = 0; share > 0 && x < width; x++)
            means[x] += share * positive_part(image_rgb(from, y * width + x));
    }
}

static bool resize_row(Context *ctx, void *job, size_t y) {
    const Resizing *own = job;
    const Size size = own->to->size;
    const size_t width = own->from->size.width;
    SCOPED_MEMORY Rgb *means = allocate(ctx, width, sizeof(Rgb));
    if (!means)
        return false;
    average_rows(own->from, (double)y / size.height, (double)(y + 1) / size.height, means);
    const double step = (double)width / size.width;
    for (size_t x = 0; x < size.width; x++) {
        const double left = own->turn * (double)width + (double)x * step, right = left + step;
        Rgb sum = BLACK;
        for (size_t u = (size_t)left; (double)u < right; u++)
            sum += (float)(fmin((double)u + 1, right) - fmax((double)u, left)) * means[u % width];
        store3(image_pixel(own->to, y * size.width + x), sum / (float)step);
    }
    return true;
}

Image *resize_latlong(Context *ctx, const Image *picture, Size size, double turn) {
    SCOPED_IMAGE Image *panorama = image_new(ctx, size, 3);
    Resizing job = {picture, panorama, turn - floor(turn)};
    return panorama &&
                   parallel_for(ctx, (Progress){"Resizing", 0, 1}, size.height, resize_row, &job)
               ? image_tagged(TAKE(panorama), picture->primaries)
               : NULL;
}
