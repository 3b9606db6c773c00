/* TIFF, through libtiff: the first picture of a file, in grey or RGB. */
#include "image/codec.h"
#include "image/orientation.h"
#include "image/srgb.h"

#include <string.h>
#include <tiffio.h>

typedef struct {
    Bytes bytes;
    uint64_t at;
    char complaint[256]; /* libtiff's first. */
} Source;

static tmsize_t read_bytes(thandle_t handle, void *buffer, tmsize_t wanted) {
    Source *source = handle;
    const size_t at = min_size(source->at, source->bytes.size);
    const size_t size = min_size((size_t)wanted, source->bytes.size - at);
    memcpy(buffer, source->bytes.data + at, size);
    source->at += size;
    return (tmsize_t)size;
}

static toff_t size_of(thandle_t handle) { return ((Source *)handle)->bytes.size; }

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    Source *source = handle;
    const toff_t base = whence == SEEK_CUR ? source->at : whence == SEEK_END ? size_of(handle) : 0;
    return source->at = base + offset;
}

static int close_nothing(thandle_t handle) { return (void)handle, 0; }

/* Errors come with the source, and warnings without. */
static int on_message(TIFF *tiff, void *user, const char *part, const char *format, va_list args) {
    (void)tiff, (void)part;
    Source *source = user;
    if (source && !*source->complaint)
        vsnprintf(source->complaint, sizeof source->complaint, format, args);
    return 1;
}

static TIFF *open_source(Source *source) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, source);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
    TIFF *tiff = TIFFClientOpenExt("TIFF", "rm", source, read_bytes, read_bytes, seek,
                                   close_nothing, size_of, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

static void close_tiff(TIFF **tiff) {
    if (*tiff)
        TIFFClose(*tiff);
}

static bool unreadable(Context *ctx, const Source *source) {
    return fail(ctx, LUMAT_ERROR_FORMAT, "the TIFF image is cut off or damaged: %s",
                source->complaint);
}

typedef struct {
    Size size, block; /* A block is a strip or a tile. */
    uint16_t bits, samples, colours, orientation;
    bool planar, inverted, has_alpha, premultiplied;
} Layout;

static uint16_t short_field(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag) {
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static bool read_layout(Context *ctx, TIFF *tiff, Layout *layout) {
    uint16_t model = short_field(tiff, TIFFTAG_PHOTOMETRIC), extra_count = 0, *extras = NULL;
    if (model == PHOTOMETRIC_YCBCR && short_field(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        model = PHOTOMETRIC_RGB;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    const Size size = {long_field(tiff, TIFFTAG_IMAGEWIDTH), long_field(tiff, TIFFTAG_IMAGELENGTH)};
    const Size strip = {size.width,
                        (uint32_t)min_size(long_field(tiff, TIFFTAG_ROWSPERSTRIP), size.height)};
    *layout = (Layout){.size = size,
                       .block = TIFFIsTiled(tiff) ? (Size){long_field(tiff, TIFFTAG_TILEWIDTH),
                                                           long_field(tiff, TIFFTAG_TILELENGTH)}
                                                  : strip,
                       .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE),
                       .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL),
                       .colours = model == PHOTOMETRIC_RGB ? 3 : 1,
                       .orientation = short_field(tiff, TIFFTAG_ORIENTATION),
                       .planar = short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
                       .inverted = model == PHOTOMETRIC_MINISWHITE,
                       .has_alpha = extra_count > 0 && extras[0] != EXTRASAMPLE_UNSPECIFIED,
                       .premultiplied = extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA};

    const uint16_t format = short_field(tiff, TIFFTAG_SAMPLEFORMAT);
    if (model > PHOTOMETRIC_RGB || layout->samples < layout->colours + layout->has_alpha)
        return fail(ctx, LUMAT_ERROR_UNSUPPORTED, "the TIFF image is not grey or RGB");
    if (format == SAMPLEFORMAT_UINT ? layout->bits != 8 && layout->bits != 16
                                    : format != SAMPLEFORMAT_IEEEFP || layout->bits != 32)
        return fail(ctx, LUMAT_ERROR_UNSUPPORTED,
                    "the TIFF image's %u-bit samples are not 8 or 16-bit unsigned, or 32-bit float",
                    layout->bits);
    return check_size(ctx, size) && check_size(ctx, layout->block);
}

static float sample_at(const void *block, size_t index, uint16_t bits) {
    return bits == 8    ? (float)((const uint8_t *)block)[index] / 255
           : bits == 16 ? (float)((const uint16_t *)block)[index] / 65535
                        : ((const float *)block)[index];
}

/* Grey goes to the red channel. */
static void place_block(const Layout *layout, const void *block, size_t left, size_t top,
                        size_t plane, Image *image) {
    const size_t stride = layout->planar ? 1 : layout->samples;
    const size_t end = layout->planar ? plane + 1 : layout->colours + image->channels - 3;
    for (size_t y = top; y < min_size(top + layout->block.height, layout->size.height); y++)
        for (size_t x = left; x < min_size(left + layout->block.width, layout->size.width); x++) {
            float *pixel =
                image_pixel(image, upright_index(layout->size, layout->orientation, x, y));
            const size_t first = ((y - top) * layout->block.width + x - left) * stride;
            for (size_t s = plane; s < end; s++)
                pixel[s < layout->colours ? s : 3] =
                    sample_at(block, first + s - plane, layout->bits);
        }
}

static bool read_plane(Context *ctx, TIFF *tiff, const Layout *layout, uint16_t plane,
                       Image *image) {
    const size_t pixel_bytes = (size_t)layout->bits / 8 * (layout->planar ? 1 : layout->samples);
    const tmsize_t room = (tmsize_t)(pixel_count(layout->block) * pixel_bytes);
    SCOPED_MEMORY void *block = allocate(ctx, pixel_count(layout->block), pixel_bytes);
    if (!block)
        return false;
    for (uint32_t y = 0; y < layout->size.height; y += layout->block.height)
        for (uint32_t x = 0; x < layout->size.width; x += layout->block.width) {
            const tmsize_t read =
                TIFFIsTiled(tiff)
                    ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, plane), block, room)
                    : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), block, room);
            if (read < 0)
                return unreadable(ctx, TIFFClientdata(tiff));
            place_block(layout, block, x, y, plane, image);
        }
    return true;
}

static void make_linear(const Layout *layout, Decoding decoding, Image *image) {
    for (size_t i = 0; i < pixel_count(image->size); i++) {
        float *pixel = image_pixel(image, i);
        const float alpha = decoding.straight_alpha ? 1 : image_alpha(image, i);
        for (size_t c = 0; c < layout->colours; c++) {
            const float code = layout->inverted ? 1 - pixel[c] : pixel[c];
            if (decoding.raw || layout->bits == 32)
                pixel[c] = layout->premultiplied ? code : code * alpha;
            else
                pixel[c] = alpha *
                           srgb_to_linear(layout->premultiplied && alpha > 0 ? code / alpha : code);
        }
        if (layout->colours == 1)
            pixel[1] = pixel[2] = pixel[0];
    }
}

static Image *decode_tiff(Context *ctx, Bytes bytes, Decoding decoding) {
    Source source = {.bytes = bytes};
    SCOPED(close_tiff) TIFF *tiff = open_source(&source);
    Layout layout;
    if (!(tiff ? read_layout(ctx, tiff, &layout) : unreadable(ctx, &source)))
        return NULL;
    if (decoding.as_stored)
        layout.orientation = ORIENTATION_TOPLEFT;
    const bool alpha = layout.has_alpha && !decoding.no_alpha;
    SCOPED_IMAGE Image *image =
        image_new(ctx, upright_size(layout.size, layout.orientation), alpha ? 4 : 3);
    if (!image)
        return NULL;
    for (int plane = 0; plane < (layout.planar ? layout.colours + alpha : 1); plane++)
        if (!read_plane(ctx, tiff, &layout, (uint16_t)plane, image))
            return NULL;
    make_linear(&layout, decoding, image);
    return TAKE(image);
}

const Codec TIFF_CODEC = {"TIFF", {".tif", ".tiff"}, {"II", "MM"}, decode_tiff};
