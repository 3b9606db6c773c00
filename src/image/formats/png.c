/* Reading PNG, through libpng. */
#include "image/formats/codec.h"

#include <png.h>

/* libpng fails by longjmp, so all that needs freeing lives here, outside the frame it leaves. */
typedef struct {
    ImageReading *reading;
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
        record_failure(reader->reading->ctx, LUMAT_ERROR_FORMAT, "the PNG image is cut off");
        png_longjmp(png, 1);
    }
    memcpy(buffer, reader->rest.data, size);
    reader->rest = (Bytes){reader->rest.data + size, reader->rest.size - size};
}

/* Reads every kind of PNG as RGB or RGBA. A row of 16 bits goes into the front of its floats. */
static bool read_codes(Reader *reader) {
    if (setjmp(png_jmpbuf(reader->png)))
        return false;
    png_set_read_fn(reader->png, reader, read_bytes);
    png_set_keep_unknown_chunks(reader->png, PNG_HANDLE_CHUNK_ALWAYS,
                                (png_const_bytep) "cICP\0acTL", 2);
    png_read_info(reader->png, reader->info);
    const bool is_deep = png_get_bit_depth(reader->png, reader->info) == 16;
    reader->reading->tags.bits = is_deep ? 16 : 8;
    png_set_expand(reader->png);
    png_set_gray_to_rgb(reader->png);
    if (reader->reading->decoding.no_alpha)
        png_set_strip_alpha(reader->png);
    const int passes = png_set_interlace_handling(reader->png);
    png_read_update_info(reader->png, reader->info);

    const Size size = {png_get_image_width(reader->png, reader->info),
                       png_get_image_height(reader->png, reader->info)};
    Image *image = reader->image = (is_deep ? image_new : coded_image_new)(
        reader->reading->ctx, size, png_get_channels(reader->png, reader->info));
    if (!image)
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (size_t i = 0; i < pixel_count(size); i += size.width)
            png_read_row(reader->png,
                         is_deep ? (png_bytep)image_pixel(image, i)
                                 : image->codes + i * image->channels,
                         NULL);
    png_read_end(reader->png, reader->info);
    return true;
}

/* Widens each row in place, from its end. */
static void widen_codes(Image *image) {
    for (size_t y = 0; y < image->size.height; y++) {
        float *row = image_pixel(image, y * image->size.width);
        const uint8_t *bytes = (const uint8_t *)row;
        for (size_t k = (size_t)image->size.width * image->channels; k-- > 0;)
            row[k] = (float)(bytes[2 * k] << 8 | bytes[2 * k + 1]) / 65535;
    }
}

/* A gamma of 2.2 with sRGB's primaries, or with none, is how many programs say sRGB. */
static void read_gamma_and_primaries(const Reader *reader, Tags *tags) {
    double gamma = 0, xy[4][2];
    if (png_get_cHRM(reader->png, reader->info, &xy[3][X], &xy[3][Y], &xy[0][X], &xy[0][Y],
                     &xy[1][X], &xy[1][Y], &xy[2][X], &xy[2][Y]))
        for (int k = 0; k < 8; k++)
            tags->primaries.xy[k / 2][k % 2] = (float)xy[k / 2][k % 2];
    if (!png_get_gAMA(reader->png, reader->info, &gamma) ||
        (fabs(2.2 * gamma - 1) < 0.01 &&
         same_primaries(stated_or(tags->primaries, REC709), REC709)))
        return;
    tags->curve = CURVE_POWER, tags->gamma = (float)(1 / gamma);
}

/* The numbers are those of ITU-T H.273. */
static bool read_code_points(ImageReading *reading, const uint8_t *points) {
    const Primaries spaces[] = {[1] = REC709, [9] = REC2020, [12] = P3_D65};
    const Curve curves[] = {[8] = CURVE_LINEAR, [13] = CURVE_SRGB, [16] = CURVE_PQ};
    Tags *tags = &reading->tags;
    if (points[0] < COUNT_OF(spaces) && is_stated(spaces[points[0]]) &&
        points[1] < COUNT_OF(curves) && curves[points[1]] != CURVE_UNSTATED && points[3] == 1)
        tags->primaries = spaces[points[0]], tags->curve = curves[points[1]],
        tags->profile.count = 0;
    else if (heeds_tags(reading) && points[1] >= 16) /* No other tag can stand for an HDR curve. */
        return fail(reading->ctx, LUMAT_ERROR_FORMAT,
                    "lumat cannot read its cICP colour space, %d/%d/%d/%d; save it as EXR",
                    points[0], points[1], points[2], points[3]);
    else if (heeds_tags(reading))
        reading_warn(reading,
                     "lumat does not know its cICP colour space, %d/%d/%d/%d, and ignores it",
                     points[0], points[1], points[2], points[3]);
    return true;
}

static bool read_tags(const Reader *reader) {
    ImageReading *reading = reader->reading;
    Tags *tags = &reading->tags;
    tags->is_straight = true;
    png_bytep data = NULL;
    png_uint_32 size = 0;
    if (png_get_eXIf_1(reader->png, reader->info, &size, &data)) {
        SCOPED_MEMORY uint8_t *block = allocate(reading->ctx, (size_t)size + 6, 1);
        if (!block)
            return false;
        memcpy(block, "Exif\0", 6), memcpy(block + 6, data, size);
        read_exif((Bytes){block, (size_t)size + 6}, tags);
    }
    if (!png_get_valid(reader->png, reader->info, PNG_INFO_sRGB))
        read_gamma_and_primaries(reader, tags);
    if (png_get_iCCP(reader->png, reader->info, &(png_charp){0}, &(int){0}, &data, &size) &&
        !LIST_APPEND(reading->ctx, &tags->profile, data, size))
        return false;

    png_unknown_chunkp chunks = NULL;
    for (int k = png_get_unknown_chunks(reader->png, reader->info, &chunks); k-- > 0;)
        if (memcmp(chunks[k].name, "acTL", 4) == 0)
            reading_warn(reading, "it is animated, and only its first frame is read");
        else if (memcmp(chunks[k].name, "cICP", 4) == 0 && chunks[k].size == 4 &&
                 !read_code_points(reading, chunks[k].data))
            return false;
    return true;
}

static Image *decode_png(ImageReading *reading) {
    Reader reader = {reading, reading->bytes};
    reader.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, reading->ctx, on_error, on_warning);
    reader.info = png_create_info_struct(reader.png);
    const bool ok = (reader.info || fail(reading->ctx, LUMAT_ERROR_MEMORY, "out of memory")) &&
                    read_codes(&reader) && read_tags(&reader);
    png_destroy_read_struct(&reader.png, &reader.info, NULL);
    if (!ok)
        image_release(&reader.image);
    else if (!reader.image->codes)
        widen_codes(reader.image);
    return reader.image;
}

static bool is_png(Bytes bytes) { return has_signature(bytes, "\x89PNG"); }

const Codec PNG_CODEC = {"PNG",      (const char *const[]){".png", NULL},
                         is_png,     decode_png,
                         encode_png, .is_for_screens = true};
