#include "image/compare.h"

#include "base/math/hash.h"

/* Moves those that are below the pivot, or else not above it, to the front, and counts them. It has
 * no branch that could be mispredicted. */
static inline size_t partition(float *values, size_t count, float pivot, bool with_equals) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        const float value = values[i];
        values[i] = values[front], values[front] = value;
        front += with_equals ? !(value > pivot) : value < pivot;
    }
    return front;
}

/* Moves the value of rank `k` to values[k], with none larger before it (quickselect). */
static void select_rank(float *values, size_t count, size_t k) {
    for (uint64_t round = 0; count > 1; round++) {
        const float pivot = values[mix_bits(round + count) % count];
        size_t front = partition(values, count, pivot, false);
        if (front == 0 && k < (front = partition(values, count, pivot, true)))
            return;
        if (k < front)
            count = front;
        else
            values += front, count -= front, k -= front;
    }
}

float percentile(float *values, size_t count, double fraction) {
    const double rank = fraction * (double)(count - 1);
    const size_t below = (size_t)rank;
    select_rank(values, count, below);
    float next = below + 1 < count ? INFINITY : values[below];
    for (size_t i = below + 1; i < count; i++)
        next = min_f(next, values[i]);
    return values[below] + (next - values[below]) * (float)(rank - (double)below);
}

static bool counts(const Image *reference, size_t pixel, bool covered) {
    return !covered || image_alpha(reference, pixel) > 0;
}

/* The 99th percentile. If that is black the peak stands in, so that a picture of one small spot
 * still has a scale. */
static bool white_level(Context *ctx, const Image *reference, bool covered, float *white) {
    SCOPED_MEMORY float *values = allocate(ctx, 3 * pixel_count(reference->size), sizeof(float));
    if (!values)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < pixel_count(reference->size); i++)
        if (counts(reference, i, covered)) {
            store3(values + count, image_rgb(reference, i));
            count += 3;
        }
    if (count == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the reference's alpha covers no pixel");
    *white = percentile(values, count, 0.99);
    if (*white <= 0)
        *white = percentile(values, count, 1);
    return true;
}

float image_white(Context *ctx, const Image *image) {
    float white;
    return white_level(ctx, image, false, &white) ? white : NAN;
}

bool image_compare(Context *ctx, const Image *image, const Image *reference, bool covered,
                   lumat_comparison *result) {
    if (!same_size(image->size, reference->size))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the image is %ux%u, but the reference is %ux%u",
                    image->size.width, image->size.height, reference->size.width,
                    reference->size.height);
    float white;
    if (!white_level(ctx, reference, covered, &white))
        return false;
    white = white > 0 ? white : 1;

    double squared_error = 0, sum = 0, reference_sum = 0, count = 0;
    for (size_t i = 0; i < pixel_count(image->size); i++) {
        if (!counts(reference, i, covered))
            continue;
        const Rgb a = image_rgb(image, i), b = image_rgb(reference, i);
        const Rgb error = min3(max3(a / white, BLACK), WHITE) - min3(max3(b / white, BLACK), WHITE);
        squared_error += dot(error, error);
        sum += sum3(a);
        reference_sum += sum3(b);
        count += 3;
    }
    result->psnr = squared_error > 0 ? 10 * log10(count / squared_error) : INFINITY;
    result->energy = sum == reference_sum ? 1 : sum / reference_sum;
    return true;
}

Image *image_difference(Context *ctx, const Image *image, const Image *reference) {
    Image *difference = image_tagged(image_new(ctx, image->size, 3), reference->primaries);
    for (size_t i = 0; difference && i < pixel_count(image->size); i++)
        store3(image_pixel(difference, i), abs3(image_rgb(image, i) - image_rgb(reference, i)));
    return difference;
}
