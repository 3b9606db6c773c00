/* Radiance HDR. stb writes it, but cannot read a part of a file, so rgbe.c reads the pixels. */
#include "base/text/number.h"
#include "image/formats/codec.h"
#include "image/formats/rgbe.h"

#include <stb_image_write.h>

static bool has_numbers(const char *line, const char *key, double *numbers, int count) {
    return strncmp(line, key, strlen(key)) == 0 &&
           parse_numbers(line + strlen(key), numbers, count) == count;
}

/* EXPOSURE and COLORCORR say what the values have been multiplied by, and may be repeated. */
static void read_header_line(ImageReading *reading, const char *line) {
    Tags *tags = &reading->tags;
    double n[8];
    if (has_numbers(line, "EXPOSURE=", n, 1) && n[0] > 1e-20)
        tags->gain /= (float)n[0];
    if (has_numbers(line, "COLORCORR=", n, 3) && fmin(fmin(n[0], n[1]), n[2]) > 1e-20)
        tags->gain /= (Rgb){(float)n[0], (float)n[1], (float)n[2], 1};
    if (has_numbers(line, "PRIMARIES=", n, 8))
        for (int k = 0; k < 8; k++)
            tags->primaries.xy[k / 2][k % 2] = (float)n[k];
    if (has_numbers(line, "GAMMA=", n, 1) && n[0] > 0 && n[0] != 1)
        reading_warn(reading, "its GAMMA of %g is ignored, since Radiance files are linear", n[0]);
    if (has_numbers(line, "PIXASPECT=", n, 1) && fabs(n[0] - 1) > 0.01)
        reading_warn(reading, "its pixels are not square, but are read as if they were");
}

typedef struct {
    char text[256]; /* The start of it. */
} HeaderLine;

static bool take_line(Context *ctx, Bytes *rest, HeaderLine *line) {
    const uint8_t *end = memchr(rest->data, '\n', rest->size);
    if (!end)
        return fail(ctx, LUMAT_ERROR_FORMAT, HDR_IS_CUT_OFF);
    const size_t length = (size_t)(end - rest->data);
    *line = (HeaderLine){0};
    memcpy(line->text, rest->data, min_size(length, sizeof line->text - 1));
    *rest = (Bytes){end + 1, rest->size - length - 1};
    return true;
}

/* "-Y HEIGHT +X WIDTH" */
static bool read_size(const char *line, Size *size) {
    char *end = NULL;
    const long height = strncmp(line, "-Y ", 3) == 0 ? strtol(line + 3, &end, 10) : 0;
    const char *across = end ? end + strspn(end, " ") : "";
    const long width = strncmp(across, "+X ", 3) == 0 ? strtol(across + 3, NULL, 10) : 0;
    *size = (Size){(uint32_t)width, (uint32_t)height};
    return width > 0 && height > 0 && width <= INT32_MAX && height <= INT32_MAX;
}

static Image *decode_hdr(ImageReading *reading) {
    Bytes rest = reading->bytes;
    HeaderLine line;
    bool is_rgbe = false;
    reading->tags.gain = WHITE;
    do {
        if (!take_line(reading->ctx, &rest, &line))
            return NULL;
        read_header_line(reading, line.text);
        is_rgbe |= strcmp(line.text, "FORMAT=32-bit_rle_rgbe") == 0;
    } while (*line.text);
    Size size;
    if (!take_line(reading->ctx, &rest, &line))
        return NULL;
    if (is_rgbe && read_size(line.text, &size))
        return read_rgbe(reading, rest, size);
    record_failure(reading->ctx, LUMAT_ERROR_FORMAT, HDR_IS_DAMAGED);
    return NULL;
}

typedef struct {
    FILE *stream;
    const Primaries *primaries; /* Until they have been written. */
} Target;

/* stb's first piece is the start of the header, in whole lines. */
static void write_piece(void *user, void *data, int size) {
    Target *target = user;
    fwrite(data, 1, (size_t)size, target->stream);
    for (int k = 0; target->primaries && k < 8; k++)
        print_plain(target->stream, "%s%.6g%s",
                    k ? "" : "PRIMARIES=", target->primaries->xy[k / 2][k % 2], k < 7 ? " " : "\n");
    target->primaries = NULL;
}

static bool encode_hdr(Context *ctx, const Image *image, Encoding encoding, FILE *stream) {
    (void)encoding;
    const Primaries primaries = image_primaries(ctx, image);
    Target target = {stream, image->is_data ? NULL : &primaries};
    SCOPED_IMAGE Image *rgb = image_new(ctx, image->size, 3);
    if (!rgb)
        return false;
    for (size_t i = 0; i < pixel_count(rgb->size); i++) {
        /* stb rounds mantissas down, which would lose 0.3% of the light. Add half a step. */
        const Rgb colour = min3(max3(image_rgb(image, i), BLACK), splat3(1e38f));
        int exponent;
        frexpf(largest(colour), &exponent);
        store3(image_pixel(rgb, i), is_black(colour) ? colour : colour + ldexpf(1, exponent - 9));
    }
    return stbi_write_hdr_to_func(write_piece, &target, (int)rgb->size.width, (int)rgb->size.height,
                                  3, rgb->pixels) ||
           fail(ctx, LUMAT_ERROR_FILE, "cannot encode the HDR image");
}

static bool is_hdr(Bytes bytes) { return has_signature(bytes, "#?"); }

const Codec HDR_CODEC = {"HDR", (const char *const[]){".hdr", NULL}, is_hdr, decode_hdr,
                         encode_hdr};
