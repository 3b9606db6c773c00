/* PNG, through libpng. */
#include "image/codec.h"
#include "image/srgb.h"

#include <png.h>
#include <string.h>

/* libpng fails by longjmp, so all that needs freeing lives here, outside the frame it leaves. */
typedef struct {
    Context *ctx;
    Bytes rest;
    png_structp png;
    png_infop info;
    Image *image;
} Reader;

static void on_error(png_structp png, png_const_charp message) {
    record_failure(png_get_error_ptr(png), LUMAT_ERROR_FORMAT, "the PNG image is damaged: %s",
                   message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) { (void)png, (void)message; }

static void read_bytes(png_structp png, png_bytep buffer, size_t size) {
    Reader *reader = png_get_io_ptr(png);
    if (size > reader->rest.size) {
        record_failure(reader->ctx, LUMAT_ERROR_FORMAT, "the PNG image is cut off");
        png_longjmp(png, 1);
    }
    memcpy(buffer, reader->rest.data, size);
    reader->rest = (Bytes){reader->rest.data + size, reader->rest.size - size};
}

/* Reads every kind of PNG as 16-bit RGB or RGBA, each row into the front of its floats. */
static bool read_codes(Reader *reader, Decoding decoding) {
    if (setjmp(png_jmpbuf(reader->png)))
        return false;
    png_set_read_fn(reader->png, reader, read_bytes);
    png_read_info(reader->png, reader->info);
    png_set_expand_16(reader->png);
    png_set_gray_to_rgb(reader->png);
    if (decoding.no_alpha)
        png_set_strip_alpha(reader->png);
    const int passes = png_set_interlace_handling(reader->png);
    png_read_update_info(reader->png, reader->info);

    const Size size = {png_get_image_width(reader->png, reader->info),
                       png_get_image_height(reader->png, reader->info)};
    reader->image = image_new(reader->ctx, size, png_get_channels(reader->png, reader->info));
    if (!reader->image)
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < size.height; y++)
            png_read_row(reader->png, (png_bytep)image_pixel(reader->image, y * size.width), NULL);
    png_read_end(reader->png, NULL);
    return true;
}

/* Widens each row in place, from its end. */
static bool codes_to_linear(Context *ctx, Image *image, Decoding decoding) {
    SCOPED_MEMORY float *linear = allocate(ctx, 65536, sizeof(float));
    if (!linear)
        return false;
    for (int code = 0; code < 65536; code++)
        linear[code] = decoding.raw ? (float)code / 65535 : srgb_to_linear((float)code / 65535);

    const size_t channels = image->channels;
    for (size_t y = 0; y < image->size.height; y++) {
        float *row = image_pixel(image, y * image->size.width);
        for (size_t x = image->size.width; x-- > 0;) {
            const uint8_t *bytes = (const uint8_t *)row + 2 * channels * x;
            int code[4] = {0, 0, 0, 65535};
            for (size_t c = 0; c < channels; c++)
                code[c] = bytes[2 * c] << 8 | bytes[2 * c + 1];
            const float alpha = (float)code[3] / 65535;
            store3(row + channels * x, (Rgb){linear[code[0]], linear[code[1]], linear[code[2]]} *
                                           (decoding.straight_alpha ? 1 : alpha));
            if (channels == 4)
                row[4 * x + 3] = alpha;
        }
    }
    return true;
}

static Image *decode_png(Context *ctx, Bytes bytes, Decoding decoding) {
    Reader reader = {.ctx = ctx, .rest = bytes};
    reader.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, ctx, on_error, on_warning);
    reader.info = png_create_info_struct(reader.png);
    const bool ok = (reader.info || fail(ctx, LUMAT_ERROR_MEMORY, "out of memory")) &&
                    read_codes(&reader, decoding) && codes_to_linear(ctx, reader.image, decoding);
    png_destroy_read_struct(&reader.png, &reader.info, NULL);
    if (!ok)
        image_release(&reader.image);
    return reader.image;
}

static bool encode_png(Context *ctx, const Image *image, const lumat_write_opts *opts,
                       FILE *stream) {
    const size_t channels = image->channels;
    SCOPED_MEMORY uint8_t *codes = allocate(ctx, pixel_count(image->size), channels);
    if (!codes)
        return false;
    const float gain = exp2f(opts->exposure);
    for (size_t i = 0; i < pixel_count(image->size); i++) {
        const float alpha = image_alpha(image, i); /* PNG's colours are not premultiplied. */
        const Rgb colour = image_rgb(image, i) * (alpha > 0 ? gain / alpha : gain);
        for (size_t c = 0; c < 3; c++)
            codes[i * channels + c] = linear_to_srgb_byte(colour[c]);
        if (channels == 4)
            codes[i * 4 + 3] = unit_to_byte(alpha);
    }
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->size.width,
                     .height = image->size.height,
                     .format = channels == 4 ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB};
    return png_image_write_to_stdio(&png, stream, 0, codes, 0, NULL) ||
           fail(ctx, LUMAT_ERROR_FILE, "cannot encode the PNG image: %s", png.message);
}

const Codec PNG_CODEC = {"PNG", {".png"}, {"\x89PNG"}, decode_png, encode_png};
