/* Radiance HDR, through stb. */
#include "image/codec.h"

#include <stb_image.h>
#include <stb_image_write.h>
#include <string.h>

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

static Image *decode_hdr(Context *ctx, Bytes bytes, Decoding decoding) {
    (void)decoding;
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
    else
        record_failure(ctx, LUMAT_ERROR_FORMAT, "%s",
                       source.ran_out
                           ? "the HDR image is cut off"
                           : "the HDR image is damaged, or not RGBE with rows from the top");
    stbi_image_free(pixels);
    return whole ? TAKE(image) : NULL;
}

static void write_stream(void *stream, void *data, int size) {
    fwrite(data, 1, (size_t)size, stream);
}

static bool encode_hdr(Context *ctx, const Image *image, const lumat_write_opts *opts,
                       FILE *stream) {
    (void)opts;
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
    return stbi_write_hdr_to_func(write_stream, stream, (int)rgb->size.width, (int)rgb->size.height,
                                  3, rgb->pixels) ||
           fail(ctx, LUMAT_ERROR_FILE, "cannot encode the HDR image");
}

const Codec HDR_CODEC = {"HDR", {".hdr"}, {"#?"}, decode_hdr, encode_hdr};
