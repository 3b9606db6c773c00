#include "image/formats/rgbe.h"

#include "base/math/isa.h"

/* A row is either its pixels in turn, or a mark and then each of the four bytes in runs. */
enum { MARK_SIZE = 4, NARROWEST_MARKED = 8, WIDEST_MARKED = 32767, REPEATS = 128 };

/* Runs are copied whole in one go, past their end. */
enum { SLACK = 128 };

typedef struct {
    Bytes bytes;
    size_t width;
    size_t *starts; /* Of each row. */
} Rgbe;

static bool is_marked(const Rgbe *file, size_t at) {
    const uint8_t *mark = file->bytes.data + at;
    return file->width >= NARROWEST_MARKED && file->width <= WIDEST_MARKED &&
           at + MARK_SIZE <= file->bytes.size && mark[0] == 2 && mark[1] == 2 && mark[2] < 128;
}

/* Moves past a row, and so shows that it is safe to unpack. */
static bool skip_row(Context *ctx, const Rgbe *file, size_t *start) {
    const Bytes bytes = file->bytes;
    size_t at = *start;
    const bool has_runs = is_marked(file, at);
    if (has_runs && (size_t)(bytes.data[at + 2] << 8 | bytes.data[at + 3]) != file->width)
        return fail(ctx, LUMAT_ERROR_FORMAT, HDR_IS_DAMAGED);
    at += has_runs ? MARK_SIZE : 4 * file->width;
    for (int c = 0; has_runs && c < 4; c++)
        for (size_t left = file->width; left > 0;) {
            if (at >= bytes.size)
                return fail(ctx, LUMAT_ERROR_FORMAT, HDR_IS_CUT_OFF);
            const size_t code = bytes.data[at], count = code > REPEATS ? code - REPEATS : code;
            if (count == 0 || count > left)
                return fail(ctx, LUMAT_ERROR_FORMAT, HDR_IS_DAMAGED);
            left -= count, at += 1 + (code > REPEATS ? 1 : count);
        }
    *start = at;
    return at <= bytes.size || fail(ctx, LUMAT_ERROR_FORMAT, HDR_IS_CUT_OFF);
}

/* `planes` receives the reds, the greens, the blues and the exponents. */
static inline void unpack_row(const Rgbe *file, size_t at, uint8_t *planes) {
    const uint8_t *from = file->bytes.data + at, *end = file->bytes.data + file->bytes.size;
    const size_t width = file->width;
    if (!is_marked(file, at)) {
        for (size_t i = 0; i < 4 * width; i++)
            planes[i % 4 * width + i / 4] = from[i];
        return;
    }
    from += MARK_SIZE;
    for (uint8_t *to = planes; to < planes + 4 * width;) {
        const size_t code = *from++;
        if (code > REPEATS)
            memset(to, *from, SLACK);
        else if (end - from >= SLACK)
            memcpy(to, from, SLACK);
        else
            memcpy(to, from, code);
        to += code > REPEATS ? code - REPEATS : code, from += code > REPEATS ? 1 : code;
    }
}

/* A value is its mantissa times 2^(exponent - 136), and an exponent of 0 is black. */
static inline void widen_row(const uint8_t *restrict planes, size_t width, float *restrict rgb) {
#pragma omp simd
    for (size_t x = 0; x < width; x++) {
        const uint32_t exponent = planes[3 * width + x];
        const union {
            uint32_t bits;
            float value;
        } power = {(exponent > 1 ? exponent - 1 : 0) << 23};
        rgb[3 * x] = (float)planes[x] / 256 * power.value;
        rgb[3 * x + 1] = (float)planes[width + x] / 256 * power.value;
        rgb[3 * x + 2] = (float)planes[2 * width + x] / 256 * power.value;
    }
}

HOT_LOOP(bool, read_rows, (Context * ctx, const void *own, size_t top, Image *rows), ctx, own, top,
         rows) {
    const Rgbe *file = own;
    SCOPED_MEMORY uint8_t *planes = allocate(ctx, 4 * file->width + SLACK, 1);
    for (size_t y = 0; planes && y < rows->size.height; y++) {
        unpack_row(file, file->starts[top + y], planes);
        widen_row(planes, file->width, image_pixel(rows, y * file->width));
    }
    return planes != NULL;
}

Image *read_rgbe(ImageReading *reading, Bytes rows, Size size) {
    Context *ctx = reading->ctx;
    SCOPED_MEMORY size_t *starts =
        check_size(ctx, size) ? allocate(ctx, size.height, sizeof(size_t)) : NULL;
    if (!starts)
        return NULL;
    const Rgbe file = {rows, size.width, starts};
    for (size_t y = 0, at = 0; y < size.height; y++) {
        starts[y] = at;
        if (!skip_row(ctx, &file, &at))
            return NULL;
    }
    return read_bands(reading, &(Bands){size, 3, 1, read_rows, &file});
}
