#include "app/ofx/worker/pictures.h"

#include <math.h>
#include <string.h>

typedef float Pixel __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t PixelBits __attribute__((vector_size(16)));

const ColourMatrix SAME_COLOURS = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

static ColourMatrix inverse_of(const ColourMatrix *matrix) {
    const float(*m)[4] = matrix->columns;
    ColourMatrix inverse = {0};
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++)
            inverse.columns[j][i] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                                    m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
    float determinant = 0;
    for (size_t j = 0; j < 3; j++)
        determinant += m[0][j] * inverse.columns[j][0];
    return times_gain(inverse, 1 / determinant);
}

lumat_status find_conversions(lumat_context *ctx, const lumat_transport_info *stage,
                              const char *space, ColourMatrix *to_host, ColourMatrix *to_stage) {
    *to_host = *to_stage = SAME_COLOURS;
    if (strcmp(stage->colour_space, space) == 0)
        return LUMAT_OK;
    OWNED(image) lumat_image *primaries = NULL;
    if (lumat_image_new(ctx, (lumat_size){3, 1}, 4, &primaries) ||
        lumat_image_tag(ctx, primaries, stage->primaries))
        return LUMAT_ERROR_ARGUMENT;
    memcpy(lumat_image_pixels(primaries), to_host, sizeof *to_host);
    const lumat_status status = lumat_image_convert(ctx, primaries, space);
    memcpy(to_host, lumat_image_pixels(primaries), sizeof *to_host);
    *to_stage = inverse_of(to_host);
    return status;
}

ColourMatrix times_gain(ColourMatrix matrix, float gain) {
    for (size_t k = 0; k < 9; k++)
        matrix.columns[k / 3][k % 3] *= gain;
    return matrix;
}

static inline Pixel converted(const ColourMatrix *matrix, Pixel p) {
    const Pixel *columns = (const Pixel *)matrix->columns;
    return columns[0] * p[0] + columns[1] * p[1] + columns[2] * p[2];
}

static inline Pixel made_finite(Pixel p) {
    const PixelBits is_finite = p * 0 == 0, largest = (PixelBits)(Pixel){65504, 65504, 65504, 1};
    return (Pixel)(((PixelBits)p & is_finite) | (largest & (p == INFINITY)));
}

/* It returns whether the row was another before. Each store runs over into the next pixel, so the
 * row is made apart. */
static bool take_row(const Pixel *from, size_t width, ColourMatrix matrix, bool times_alpha,
                     float *row) {
    enum { RUN = 256 };
    bool differs = false;
    for (size_t first = 0; first < width; first += RUN) {
        const size_t count = width - first < RUN ? width - first : RUN,
                     bytes = count * sizeof(float[3]);
        float made[3 * RUN + 1];
        for (size_t x = 0; x < count; x++) {
            const Pixel p = made_finite(from[first + x]);
            *(Pixel *)(made + 3 * x) = converted(&matrix, p * (times_alpha ? p[3] : 1));
        }
        if ((differs = differs || memcmp(row + 3 * first, made, bytes) != 0))
            memcpy(row + 3 * first, made, bytes);
    }
    return differs;
}

lumat_status take_picture(lumat_context *ctx, const SharedPicture *shared, const char *memory,
                          ColourMatrix matrix, bool uses_alpha, lumat_image **image, bool *is_new) {
    const lumat_size size = {(uint32_t)box_width(shared->box), (uint32_t)box_height(shared->box)};
    const lumat_size had = *image ? lumat_image_size(*image) : (lumat_size){0, 0};
    if (size.width != had.width || size.height != had.height) {
        lumat_image_free(*image);
        *image = NULL, *is_new = true;
        if (size.width > 0 && lumat_image_new(ctx, size, 3, image))
            return LUMAT_ERROR_LIMIT;
    }
    const Pixel *from = (const Pixel *)(memory + shared->offset);
    float *to = *image ? lumat_image_pixels(*image) : NULL;
    bool differs = false;
#pragma omp parallel for reduction(|| : differs) schedule(dynamic, 16)
    for (size_t y = 0; y < size.height; y++)
        differs |= take_row(from + y * size.width, size.width, matrix,
                            uses_alpha && shared->is_unpremultiplied,
                            to + 3 * (size.height - 1 - y) * size.width);
    *is_new |= differs;
    return LUMAT_OK;
}

void give_picture(const lumat_image *colour, const lumat_image *coverage, Box place,
                  ColourMatrix matrix, const SharedPicture *shared, char *memory) {
    const Box box = shared->box, shown = box_overlap(box, place);
    const lumat_image *source = colour ? colour : coverage;
    const float *colours = lumat_image_pixels((lumat_image *)source),
                *alphas = lumat_image_pixels((lumat_image *)coverage);
    const size_t channels = lumat_image_channels(source), width = box_width(shown);
    const bool has_alpha = lumat_image_channels(coverage) == 4;
    const ColourMatrix used = times_gain(matrix, colour != NULL);
    Pixel *pixels = (Pixel *)(memory + shared->offset);
    if (box_bytes(shown) < box_bytes(box))
        memset(pixels, 0, box_bytes(box));
#pragma omp parallel for firstprivate(used) schedule(dynamic, 16)
    for (int y = shown.y1; y < shown.y2; y++) {
        Pixel *row = pixels + (size_t)(y - box.y1) * box_width(box) + (shown.x1 - box.x1);
        const size_t first =
            (size_t)(place.y2 - 1 - y) * box_width(place) + (size_t)(shown.x1 - place.x1);
        for (size_t x = 0, i = first; x < width; x++, i++) {
            const float *own = colours + channels * i;
            row[x] = converted(&used, (Pixel){own[0], own[1], own[2]}) +
                     (Pixel){0, 0, 0, has_alpha ? alphas[4 * i + 3] : 1};
        }
    }
}
