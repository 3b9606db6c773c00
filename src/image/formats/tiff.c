/* TIFF, through libtiff: the first picture of a file, in grey or RGB. */
#include "base/math/half.h"
#include "image/formats/codec.h"
#include "image/formats/tiff_open.h"

static bool unreadable(Context *ctx, const TiffClient *client) {
    return fail(ctx, LUMAT_ERROR_FORMAT, "the TIFF image is cut off or damaged: %s",
                client->complaint);
}

typedef struct {
    Size size, block; /* A block is a strip or a tile. */
    uint16_t bits, samples, colours;
    bool is_float, planar, inverted, has_alpha, premultiplied;
} Layout;

static bool read_layout(Context *ctx, TIFF *tiff, Layout *layout) {
    uint16_t model = tiff_short(tiff, TIFFTAG_PHOTOMETRIC), extra_count = 0, *extras = NULL;
    if (model == PHOTOMETRIC_YCBCR && tiff_short(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        model = PHOTOMETRIC_RGB;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    const Size size = {tiff_long(tiff, TIFFTAG_IMAGEWIDTH), tiff_long(tiff, TIFFTAG_IMAGELENGTH)};
    const Size strip = {size.width,
                        (uint32_t)min_size(tiff_long(tiff, TIFFTAG_ROWSPERSTRIP), size.height)};
    *layout = (Layout){.size = size,
                       .block = TIFFIsTiled(tiff) ? (Size){tiff_long(tiff, TIFFTAG_TILEWIDTH),
                                                           tiff_long(tiff, TIFFTAG_TILELENGTH)}
                                                  : strip,
                       .bits = tiff_short(tiff, TIFFTAG_BITSPERSAMPLE),
                       .samples = tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL),
                       .colours = model == PHOTOMETRIC_RGB ? 3 : 1,
                       .is_float = tiff_short(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP,
                       .planar = tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
                       .inverted = model == PHOTOMETRIC_MINISWHITE,
                       .has_alpha = extra_count > 0 && extras[0] != EXTRASAMPLE_UNSPECIFIED,
                       .premultiplied = extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA};

    if (model > PHOTOMETRIC_RGB || layout->samples < layout->colours + layout->has_alpha)
        return fail(ctx, LUMAT_ERROR_UNSUPPORTED, "the TIFF image is not grey or RGB%s",
                    model == PHOTOMETRIC_SEPARATED ? ", but CMYK" : "");
    if (layout->is_float ? layout->bits != 16 && layout->bits != 32
                         : tiff_short(tiff, TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT ||
                               (layout->bits != 8 && layout->bits != 16))
        return fail(
            ctx, LUMAT_ERROR_UNSUPPORTED,
            "the TIFF image's %u-bit samples are not 8 or 16-bit unsigned, or 16 or 32-bit float",
            layout->bits);
    return check_size(ctx, size) && check_size(ctx, layout->block);
}

static float sample_at(const Layout *layout, const void *block, size_t index) {
    if (layout->bits != 16)
        return layout->is_float ? ((const float *)block)[index]
                                : (float)((const uint8_t *)block)[index] / 255;
    const uint16_t word = ((const uint16_t *)block)[index];
    const float half = half_to_float(word);
    if (!layout->is_float)
        return (float)word / 65535;
    return fabsf(half) <= HALF_LARGEST ? half : word & 0x3FFu ? NAN : copysignf(INFINITY, half);
}

/* Grey goes to the red channel. */
static void place_block(const Layout *layout, const void *block, size_t left, size_t top,
                        size_t plane, Image *image) {
    const size_t stride = layout->planar ? 1 : layout->samples;
    const size_t end = layout->planar ? plane + 1 : layout->colours + image->channels - 3;
    for (size_t y = top; y < min_size(top + layout->block.height, layout->size.height); y++)
        for (size_t x = left; x < min_size(left + layout->block.width, layout->size.width); x++) {
            float *pixel = image_pixel(image, y * layout->size.width + x);
            const size_t first = ((y - top) * layout->block.width + x - left) * stride;
            for (size_t s = plane; s < end; s++)
                pixel[s < layout->colours ? s : 3] = sample_at(layout, block, first + s - plane);
        }
}

static bool read_plane(Context *ctx, TIFF *tiff, const TiffClient *client, const Layout *layout,
                       uint16_t plane, Image *image) {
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
                return unreadable(ctx, client);
            place_block(layout, block, x, y, plane, image);
        }
    return true;
}

static void spread_grey(const Layout *layout, Image *image) {
    for (size_t i = 0; layout->colours == 1 && i < pixel_count(image->size); i++) {
        const float code = image_pixel(image, i)[0];
        store3(image_pixel(image, i), splat3(layout->inverted ? 1 - code : code));
    }
}

static bool read_transfer_function(Context *ctx, TIFF *tiff, const Layout *layout, Tags *tags) {
    const uint16_t *tables[3] = {0};
    if (layout->is_float ||
        !TIFFGetField(tiff, TIFFTAG_TRANSFERFUNCTION, &tables[0], &tables[1], &tables[2]) ||
        !tables[0])
        return true;
    const size_t codes = (size_t)1 << layout->bits;
    tags->curve = CURVE_TABLE, tags->table = allocate(ctx, codes, sizeof(uint16_t[3]));
    for (size_t c = 0; tags->table && c < 3; c++)
        memcpy(tags->table + c * codes, tables[tables[c] ? c : 0], codes * sizeof(uint16_t));
    return tags->table != NULL;
}

static bool read_tags(Context *ctx, TIFF *tiff, const Layout *layout, Tags *tags) {
    tags->bits = layout->is_float ? 0 : layout->bits, tags->could_be_aces = layout->is_float;
    tags->is_straight = !layout->premultiplied;
    tags->orientation = tiff_short(tiff, TIFFTAG_ORIENTATION);
    const float *colours = NULL, *white = (const float[])D65;
    if (TIFFGetField(tiff, TIFFTAG_PRIMARYCHROMATICITIES, &colours)) {
        TIFFGetField(tiff, TIFFTAG_WHITEPOINT, &white);
        memcpy(tags->primaries.xy, colours, sizeof(float[3][2]));
        memcpy(tags->primaries.xy[WHITE_POINT], white, sizeof(float[2]));
    }
    uint32_t size = 0;
    const uint8_t *profile = NULL;
    return read_transfer_function(ctx, tiff, layout, tags) &&
           (!TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &profile) ||
            LIST_APPEND(ctx, &tags->profile, profile, size));
}

/* libtiff gives a fraction as a float or as a double, and says which. */
static float fraction_field(TIFF *tiff, uint32_t tag) {
    union {
        float single;
        double whole;
    } value = {.whole = 0};
    TIFFGetField(tiff, tag, &value);
    return TIFFFieldSetGetSize(TIFFFieldWithTag(tiff, tag)) == sizeof(double) ? (float)value.whole
                                                                              : value.single;
}

static void read_exif_directory(TIFF *tiff, Tags *tags) {
    uint16_t count = 0;
    const uint16_t *speeds = NULL;
    TIFFGetField(tiff, EXIFTAG_ISOSPEEDRATINGS, &count, &speeds);
    tags->settings = (Vec3){fraction_field(tiff, EXIFTAG_EXPOSURETIME),
                            fraction_field(tiff, EXIFTAG_FNUMBER), count ? (float)speeds[0] : 0};
    tags->optics = (Optics){fraction_field(tiff, EXIFTAG_FOCALLENGTH),
                            tiff_short(tiff, EXIFTAG_FOCALLENGTHIN35MMFILM),
                            fraction_field(tiff, EXIFTAG_FOCALPLANEXRESOLUTION),
                            tiff_short(tiff, EXIFTAG_FOCALPLANERESOLUTIONUNIT)};
}

static bool is_thumbnail(TIFF *tiff) {
    return tiff_long(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE;
}

/* Goes on to the next picture that is not one. */
static bool skip_thumbnails(TIFF *tiff) {
    enum { MOST_SKIPPED = 32 };
    for (int k = 0; k < MOST_SKIPPED && TIFFReadDirectory(tiff); k++)
        if (!is_thumbnail(tiff))
            return true;
    return false;
}

/* A raw file starts with its sensor's data, or with a thumbnail that has that as a child. */
static bool holds_raw(TIFF *tiff) {
    return TIFFGetField(tiff, TIFFTAG_DNGVERSION, &(void *){0}) ||
           tiff_short(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_CFA ||
           (is_thumbnail(tiff) && TIFFGetField(tiff, TIFFTAG_SUBIFD, &(uint16_t){0}, &(void *){0}));
}

static Image *decode_tiff(ImageReading *reading) {
    Context *ctx = reading->ctx;
    TiffSource source = {reading->bytes};
    SCOPED(tiff_close) TIFF *tiff = tiff_open_source(&source);
    if (tiff ? holds_raw(tiff) : libraw_knows(reading->bytes))
        return RAW_CODEC.decode(reading);
    if (tiff && is_thumbnail(tiff) && !skip_thumbnails(tiff))
        TIFFSetDirectory(tiff, 0);
    Layout layout;
    if (!(tiff ? read_layout(ctx, tiff, &layout) : unreadable(ctx, &source.client)) ||
        !read_tags(ctx, tiff, &layout, &reading->tags))
        return NULL;
    const bool alpha = layout.has_alpha && !reading->decoding.no_alpha;
    SCOPED_IMAGE Image *image = image_new(ctx, layout.size, alpha ? 4 : 3);
    if (!image)
        return NULL;
    for (int plane = 0; plane < (layout.planar ? layout.colours + alpha : 1); plane++)
        if (!read_plane(ctx, tiff, &source.client, &layout, (uint16_t)plane, image))
            return NULL;
    spread_grey(&layout, image);
    uint64_t exif = 0;
    TIFFGetField(tiff, TIFFTAG_EXIFIFD, &exif);
    if (skip_thumbnails(tiff))
        reading_warn(reading, "it has several pages, and only the first is read");
    if (exif && TIFFReadEXIFDirectory(tiff, exif))
        read_exif_directory(tiff, &reading->tags);
    return TAKE(image);
}

static bool is_tiff(Bytes bytes) {
    return has_signature(bytes, "II") || has_signature(bytes, "MM");
}

const Codec TIFF_CODEC = {"TIFF",      (const char *const[]){".tif", ".tiff", NULL},
                          is_tiff,     decode_tiff,
                          encode_tiff, .is_for_screens = true};
