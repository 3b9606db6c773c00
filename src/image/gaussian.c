#include "image/image.h"

#include "base/jobs/parallel.h"

enum { REACH = 4 }; /* In standard deviations. */

typedef struct {
    const Image *from;
    Image *to;
    int radius;
    float weights[2 * REACH * WIDEST_BLUR + 1];
} Blurring;

static size_t mirrored(int position, uint32_t extent) {
    const int period = 2 * (int)extent, place = (position % period + period) % period;
    return (size_t)(place < (int)extent ? place : period - 1 - place);
}

static bool blur_row(Context *ctx, void *job, size_t y) {
    const Blurring *own = job;
    const Size size = own->from->size;
    const size_t length = 3 * (size_t)size.width, margin = 3 * (size_t)own->radius;
    SCOPED_MEMORY float *row = allocate(ctx, length + 2 * margin, sizeof(float));
    if (!row)
        return false;
    for (int k = 0; k <= 2 * own->radius; k++) {
        const float *source =
            own->from->pixels + mirrored((int)y + k - own->radius, size.height) * length;
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            row[margin + i] += own->weights[k] * source[i];
    }
    for (int k = 1; k <= own->radius; k++) {
        memcpy(row + margin - 3 * (size_t)k, row + margin + 3 * mirrored(-k, size.width),
               sizeof(float[3]));
        memcpy(row + margin + length + 3 * (size_t)(k - 1),
               row + margin + 3 * mirrored((int)size.width + k - 1, size.width), sizeof(float[3]));
    }
    float *result = own->to->pixels + y * length;
    memset(result, 0, length * sizeof(float));
    for (size_t k = 0; k <= 2 * (size_t)own->radius; k++)
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            result[i] += own->weights[k] * row[3 * k + i];
    return true;
}

bool gaussian_blur(Context *ctx, Image *image, float sigma) {
    if (sigma == 0)
        return true;
    SCOPED_IMAGE Image *copy = image_resample(ctx, image, image->size, false);
    Blurring job = {copy, image, (int)ceilf(REACH * sigma)};
    float total = 0;
    for (int k = 0; k <= 2 * job.radius; k++)
        total += job.weights[k] = expf(-square((float)(k - job.radius) / sigma) / 2);
    for (int k = 0; k <= 2 * job.radius; k++)
        job.weights[k] /= total;
    return copy && parallel_for(ctx, NO_PROGRESS, image->size.height, blur_row, &job);
}
