#include "image/tiff_write.h"

#include "image/icc.h"
#include "image/screen.h"
#include "image/tiff_open.h"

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

static bool write_codes(TIFF *tiff, const Image *image, uint16_t *codes) {
    const uint32_t fields[][2] = {{TIFFTAG_IMAGEWIDTH, image->size.width},
                                  {TIFFTAG_IMAGELENGTH, image->size.height},
                                  {TIFFTAG_BITSPERSAMPLE, 16},
                                  {TIFFTAG_SAMPLESPERPIXEL, image->channels},
                                  {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                  {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                  {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
                                  {TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL},
                                  {TIFFTAG_ROWSPERSTRIP, 32}};
    bool ok = true;
    for (size_t k = 0; ok && k < COUNT_OF(fields); k++)
        ok = TIFFSetField(tiff, fields[k][0], fields[k][1]);
    if (image->channels == 4)
        ok =
            ok && TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
    for (uint32_t y = 0; ok && y < image->size.height; y++)
        ok = TIFFWriteScanline(tiff, codes + (size_t)y * image->size.width * image->channels, y,
                               0) == 1;
    return ok && TIFFFlush(tiff);
}

bool encode_tiff(Context *ctx, const Image *image, Encoding encoding, FILE *stream) {
    uint32_t size = 0;
    SCOPED_MEMORY uint8_t *profile = icc_srgb_profile(ctx, &size);
    SCOPED_MEMORY uint16_t *codes =
        new_screen_codes(ctx, image, encoding.exposure, (CodeLayout){image->channels, 16});
    if (!profile || !codes)
        return false;
    TiffClient client = {stream, read_nothing, write_bytes, seek, no_size};
    SCOPED(tiff_close) TIFF *tiff = tiff_open(&client, "wm");
    const bool ok =
        tiff &&
        (!is_tagged_srgb(ctx, image) || TIFFSetField(tiff, TIFFTAG_ICCPROFILE, size, profile)) &&
        write_codes(tiff, image, codes);
    return ok || fail(ctx, LUMAT_ERROR_FILE, "cannot encode the TIFF image");
}
