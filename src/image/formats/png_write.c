/* Writing PNG. libpng compresses by zlib alone, which takes several times as long as libdeflate. */
#include "base/math/isa.h"
#include "image/colour/screen.h"
#include "image/formats/codec.h"
#include "image/formats/deflate.h"

/* Higher levels save a few percent of a picture, and take up to twice as long. */
enum { PICTURE_LEVEL = 1, SLIDE_LEVEL = 2 };

enum { PAETH = 4, MOST_CHUNK_BYTES = 1 << 30 };

static void put_number(uint8_t *bytes, uint32_t number) {
    for (int k = 0; k < 4; k++)
        bytes[k] = (uint8_t)(number >> (24 - 8 * k));
}

static void write_chunk(FILE *stream, const char *kind, const uint8_t *data, size_t size) {
    uint8_t length[4], checksum[4];
    put_number(length, (uint32_t)size);
    put_number(checksum, libdeflate_crc32(libdeflate_crc32(0, kind, 4), data, size));
    fwrite(length, 1, 4, stream), fwrite(kind, 1, 4, stream);
    fwrite(data, 1, size, stream), fwrite(checksum, 1, 4, stream);
}

/* Each byte less whichever of its left, upper and upper left neighbours is nearest to the plane
 * through the three. `step` is the bytes of a pixel. */
HOT_LOOP(void, filter_row,
         (const uint8_t *row, const uint8_t *above, size_t size, size_t step,
          uint8_t *restrict out),
         row, above, size, step, out) {
    for (size_t k = 0; k < step; k++)
        out[k] = (uint8_t)(row[k] - above[k]);
    for (size_t k = step; k < size; k++) {
        const int16_t left = row[k - step], up = above[k], corner = above[k - step];
        const int16_t off_left = (int16_t)abs(up - corner), off_up = (int16_t)abs(left - corner),
                      off_corner = (int16_t)abs(left + up - 2 * corner);
        const int16_t other = (int16_t)(off_up <= off_corner ? up : corner),
                      off_other = (int16_t)(off_up <= off_corner ? off_up : off_corner);
        out[k] = (uint8_t)(row[k] - (off_left <= off_other ? left : other));
    }
}

static bool write_pixels(Context *ctx, const PngCodes *png, FILE *stream) {
    const size_t step = png->channels * (size_t)png->bits / 8, row = png->size.width * step,
                 size = png->size.height * (row + 1);
    SCOPED(compressor_free)
    Compressor *compressor = compressor_new(ctx, png->is_slide ? SLIDE_LEVEL : PICTURE_LEVEL);
    if (!compressor)
        return false;
    const size_t room = libdeflate_zlib_compress_bound(compressor, size);
    SCOPED_MEMORY uint8_t *black = allocate(ctx, row, 1);
    SCOPED_MEMORY uint8_t *filtered = allocate_lines(ctx, size);
    SCOPED_MEMORY uint8_t *packed = allocate_lines(ctx, room);
    if (!black || !filtered || !packed)
        return false;
    for (size_t y = 0; y < png->size.height; y++) {
        const uint8_t *own = png->codes + y * row;
        filtered[y * (row + 1)] = PAETH;
        filter_row(own, y > 0 ? own - row : black, row, step, filtered + y * (row + 1) + 1);
    }
    const size_t length = libdeflate_zlib_compress(compressor, filtered, size, packed, room);
    for (size_t at = 0; at < length; at += MOST_CHUNK_BYTES)
        write_chunk(stream, "IDAT", packed + at, min_size(length - at, MOST_CHUNK_BYTES));
    return true;
}

bool write_png(Context *ctx, const PngCodes *png, FILE *stream) {
    static const uint8_t COLOUR_TYPES[] = {[3] = 2, [4] = 6}, PERCEPTUAL[] = {0};
    uint8_t header[13] = {[8] = (uint8_t)png->bits, COLOUR_TYPES[png->channels]};
    put_number(header, png->size.width), put_number(header + 4, png->size.height);
    fputs("\x89PNG\r\n\x1a\n", stream);
    write_chunk(stream, "IHDR", header, sizeof header);
    if (png->is_srgb)
        write_chunk(stream, "sRGB", PERCEPTUAL, 1);
    if (!write_pixels(ctx, png, stream))
        return false;
    write_chunk(stream, "IEND", header, 0);
    return !ferror(stream) || fail(ctx, LUMAT_ERROR_FILE, "cannot write the PNG image");
}

bool encode_png(Context *ctx, const Image *image, Encoding encoding, FILE *stream) {
    const int bits = encoding.sixteen_bits ? 16 : 8;
    SCOPED_MEMORY uint8_t *codes =
        new_screen_codes(ctx, image, encoding.exposure, (CodeLayout){image->channels, bits});
    for (size_t k = 0; codes && bits == 16 && k < pixel_count(image->size) * image->channels; k++) {
        uint16_t code;
        memcpy(&code, codes + 2 * k, sizeof code);
        codes[2 * k] = (uint8_t)(code >> 8), codes[2 * k + 1] = (uint8_t)code;
    }
    return codes && write_png(ctx,
                              &(PngCodes){codes, image->size, image->channels, bits,
                                          is_tagged_srgb(ctx, image)},
                              stream);
}
