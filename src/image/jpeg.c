/* JPEG, through libjpeg-turbo, with its EXIF orientation from libexif. */
#include "image/codec.h"
#include "image/orientation.h"
#include "image/srgb.h"

#include <libexif/exif-data.h>
#include <limits.h>
#include <turbojpeg.h>

enum { QUALITY = 95 };

static void destroy_handle(tjhandle *handle) { tjDestroy(*handle); }

static int exif_orientation(Bytes bytes) {
    ExifData *exif = exif_data_new_from_data(bytes.data, (unsigned)min_size(bytes.size, UINT_MAX));
    if (!exif)
        return 1;
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const int orientation =
        entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif)) : 1;
    exif_data_unref(exif);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

static Image *upright_image(Context *ctx, const uint8_t *codes, Size stored, int orientation,
                            bool raw) {
    float linear[256];
    for (int code = 0; code < 256; code++)
        linear[code] = raw ? (float)code / 255 : srgb_to_linear((float)code / 255);

    Image *image = image_new(ctx, upright_size(stored, orientation), 3);
    for (size_t y = 0; image && y < stored.height; y++)
        for (size_t x = 0; x < stored.width; x++) {
            const uint8_t *code = codes + 3 * (y * stored.width + x);
            store3(image_pixel(image, upright_index(stored, orientation, x, y)),
                   (Rgb){linear[code[0]], linear[code[1]], linear[code[2]]});
        }
    return image;
}

static Image *unreadable(Context *ctx, tjhandle decoder) {
    record_failure(ctx, LUMAT_ERROR_FORMAT, "the JPEG image is cut off or damaged: %s",
                   tjGetErrorStr2(decoder));
    return NULL;
}

static Image *decode_jpeg(Context *ctx, Bytes bytes, Decoding decoding) {
    SCOPED(destroy_handle) tjhandle decoder = tjInitDecompress();
    int width = 0, height = 0, subsampling, colour_space;
    if (tjDecompressHeader3(decoder, bytes.data, bytes.size, &width, &height, &subsampling,
                            &colour_space) != 0 ||
        width == 0)
        return unreadable(ctx, decoder);

    const Size stored = {(uint32_t)width, (uint32_t)height};
    SCOPED_MEMORY uint8_t *codes =
        check_size(ctx, stored) ? allocate(ctx, pixel_count(stored), 3) : NULL;
    if (!codes)
        return NULL;
    if (tjDecompress2(decoder, bytes.data, bytes.size, codes, width, 0, height, TJPF_RGB,
                      TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) != 0)
        return unreadable(ctx, decoder);
    return upright_image(ctx, codes, stored, decoding.as_stored ? 1 : exif_orientation(bytes),
                         decoding.raw);
}

static bool encode_jpeg(Context *ctx, const Image *image, const lumat_write_opts *opts,
                        FILE *stream) {
    SCOPED_MEMORY uint8_t *codes = allocate(ctx, pixel_count(image->size), 3);
    if (!codes)
        return false;
    const float gain = exp2f(opts->exposure);
    for (size_t i = 0; i < pixel_count(image->size); i++)
        for (size_t c = 0; c < 3; c++)
            codes[3 * i + c] = linear_to_srgb_byte(image_pixel(image, i)[c] * gain);

    SCOPED(destroy_handle) tjhandle encoder = tjInitCompress();
    unsigned char *file = NULL;
    unsigned long size = 0;
    const bool ok =
        tjCompress2(encoder, codes, (int)image->size.width, 0, (int)image->size.height, TJPF_RGB,
                    &file, &size, TJSAMP_444, QUALITY, TJFLAG_ACCURATEDCT) == 0 &&
        fwrite(file, 1, size, stream) == size;
    tjFree(file);
    return ok ||
           fail(ctx, LUMAT_ERROR_FILE, "cannot encode the JPEG image: %s", tjGetErrorStr2(encoder));
}

const Codec JPEG_CODEC = {"JPEG", {".jpg", ".jpeg"}, {"\xff\xd8"}, decode_jpeg, encode_jpeg};
