/* Radiance HDR, through stb. */
#include "base/text/number.h"
#include "image/formats/codec.h"

#include <stb_image.h>
#include <stb_image_write.h>

typedef struct {
    Bytes rest;
    bool ran_out;
} Source;

/* stb does not notice a cut-off file, and can loop for ever on the zeros that it then invents.
 * So note that it asked for more, and give it line feeds, which end a header and fill a row. */
static int read_source(void *user, char *buffer, int wanted) {
    Source *source = user;
    const size_t size = min_size((size_t)wanted, source->rest.size);
    if (size == 0 || (wanted == 4 && size < 4)) { /* 4 is one pixel of an uncompressed file. */
        source->ran_out = true;
        memset(buffer, '\n', (size_t)wanted);
        return wanted;
    }
    memcpy(buffer, source->rest.data, size);
    source->rest = (Bytes){source->rest.data + size, source->rest.size - size};
    return (int)size;
}

static void skip_nothing(void *user, int count) { (void)user, (void)count; }
static int never_at_end(void *user) { return (void)user, 0; }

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

static void read_header(ImageReading *reading) {
    const Bytes bytes = reading->bytes;
    reading->tags.gain = WHITE;
    char line[256] = "";
    for (size_t at = 0, length = 0; at < bytes.size; at++) {
        if (bytes.data[at] != '\n') {
            length += length + 1 < sizeof line;
            line[length - 1] = (char)bytes.data[at];
            continue;
        }
        if (length == 0)
            return;
        line[length] = '\0', length = 0;
        read_header_line(reading, line);
    }
}

static Image *decode_hdr(ImageReading *reading) {
    Context *ctx = reading->ctx;
    const Bytes bytes = reading->bytes;
    read_header(reading);
    const stbi_io_callbacks callbacks = {read_source, skip_nothing, never_at_end};
    Source source = {bytes, false};
    int width = 0, height = 0, channels;
    SCOPED_IMAGE Image *image = NULL;
    float *pixels = NULL;
    if (stbi_info_from_callbacks(&callbacks, &source, &width, &height, &channels)) {
        image = image_new(ctx, (Size){(uint32_t)width, (uint32_t)height}, 3);
        if (!image)
            return NULL;
        source = (Source){bytes, false};
        pixels = stbi_loadf_from_callbacks(&callbacks, &source, &width, &height, &channels, 3);
    }
    const bool whole = pixels && !source.ran_out;
    if (whole)
        memcpy(image->pixels, pixels, pixel_count(image->size) * 3 * sizeof(float));
    else if (image && !source.ran_out && strcmp(stbi_failure_reason(), "outofmem") == 0)
        out_of_memory(ctx, (double)pixel_count(image->size) * sizeof(float[3]));
    else if (image && !source.ran_out && strcmp(stbi_failure_reason(), "too large") == 0)
        record_failure(ctx, LUMAT_ERROR_LIMIT,
                       "the HDR image is past the limit of 2 GB of pixels; use EXR");
    else
        record_failure(ctx, LUMAT_ERROR_FORMAT, "%s",
                       source.ran_out
                           ? "the HDR image is cut off"
                           : "the HDR image is damaged, or not RGBE with rows from the top");
    stbi_image_free(pixels);
    return whole ? TAKE(image) : NULL;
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
