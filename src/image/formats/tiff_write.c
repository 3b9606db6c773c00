#include "image/colour/screen.h"
#include "image/formats/icc.h"
#include "image/formats/tiff_open.h"

static tmsize_t write_bytes(thandle_t stream, void *data, tmsize_t size) {
    return (tmsize_t)fwrite(data, 1, (size_t)size, stream);
}

static tmsize_t read_nothing(thandle_t stream, void *data, tmsize_t size) {
    return (void)stream, (void)data, (void)size, 0;
}

static toff_t seek(thandle_t stream, toff_t offset, int whence) {
    return (toff_t)(fseeko(stream, (off_t)offset, whence) == 0 ? ftello(stream) : -1);
}

static toff_t no_size(thandle_t stream) { return (void)stream, 0; }

static bool write_samples(TIFF *tiff, const Image *image, bool are_floats, void *samples) {
    const uint32_t bytes = are_floats ? sizeof(float) : sizeof(uint16_t);
    const uint32_t fields[][2] = {
        {TIFFTAG_IMAGEWIDTH, image->size.width},
        {TIFFTAG_IMAGELENGTH, image->size.height},
        {TIFFTAG_BITSPERSAMPLE, 8 * bytes},
        {TIFFTAG_SAMPLEFORMAT, are_floats ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
        {TIFFTAG_SAMPLESPERPIXEL, image->channels},
        {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
        {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
        {TIFFTAG_PREDICTOR, are_floats ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL},
        {TIFFTAG_ROWSPERSTRIP, 32}};
    bool ok = true;
    for (size_t k = 0; ok && k < COUNT_OF(fields); k++)
        ok = TIFFSetField(tiff, fields[k][0], fields[k][1]);
    const uint16_t alpha = are_floats ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
    ok = ok && (image->channels == 3 || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha));
    const size_t row = (size_t)image->size.width * image->channels * bytes;
    for (uint32_t y = 0; ok && y < image->size.height; y++)
        ok = TIFFWriteScanline(tiff, (char *)samples + y * row, y, 0) == 1;
    return ok && TIFFFlush(tiff);
}

static bool write_light(Context *ctx, TIFF *tiff, const Image *image) {
    const Primaries primaries = image_primaries(ctx, image);
    return TIFFSetField(tiff, TIFFTAG_PRIMARYCHROMATICITIES, primaries.xy) &&
           TIFFSetField(tiff, TIFFTAG_WHITEPOINT, primaries.xy[WHITE_POINT]) &&
           write_samples(tiff, image, true, image->pixels);
}

static bool write_codes(Context *ctx, TIFF *tiff, const Image *image, float exposure) {
    uint32_t size = 0;
    SCOPED_MEMORY uint8_t *profile = icc_srgb_profile(ctx, &size);
    SCOPED_MEMORY uint16_t *codes =
        new_screen_codes(ctx, image, exposure, (CodeLayout){image->channels, 16});
    return profile && codes &&
           (!is_tagged_srgb(ctx, image) || TIFFSetField(tiff, TIFFTAG_ICCPROFILE, size, profile)) &&
           write_samples(tiff, image, false, codes);
}

bool encode_tiff(Context *ctx, const Image *image, Encoding encoding, FILE *stream) {
    TiffClient client = {stream, read_nothing, write_bytes, seek, no_size};
    SCOPED(tiff_close) TIFF *tiff = tiff_open(&client, "wm");
    ctx->status = LUMAT_OK;
    const bool ok =
        tiff && (keeps_all_light(ctx, encoding) ? write_light(ctx, tiff, image)
                                                : write_codes(ctx, tiff, image, encoding.exposure));
    return ok ||
           (ctx->status == LUMAT_OK && fail(ctx, LUMAT_ERROR_FILE, "cannot encode the TIFF image"));
}
