#include "image/formats/codec.h"

#include "base/text/foreign.h"

#include <errno.h>

static const Codec *const CODECS[] = {&EXR_CODEC,  &HDR_CODEC, &PNG_CODEC, &JPEG_CODEC, &TIFF_CODEC,
                                      &WEBP_CODEC, &BMP_CODEC, &TGA_CODEC, &RAW_CODEC};

/* Some raw files would pass for a TIFF, so the last that matches counts. */
static const Codec *codec_by_signature(Bytes bytes) {
    for (size_t k = COUNT_OF(CODECS); k-- > 0;)
        if (CODECS[k]->recognises && CODECS[k]->recognises(bytes))
            return CODECS[k];
    return NULL;
}

static bool is_named_for(const Codec *codec, const char *path) {
    for (const char *const *extension = codec->extensions; *extension; extension++)
        if (has_extension(path, *extension))
            return true;
    return false;
}

/* "a, b or c" */
static FormatList join_words(const char *const *words, size_t count) {
    FormatList list = {""};
    for (size_t k = 0; k < count; k++) {
        const size_t length = strlen(list.text);
        const char *separator = k + 1 < count ? ", " : " or ";
        snprintf(list.text + length, sizeof list.text - length, "%s%s", k ? separator : "",
                 words[k]);
    }
    return list;
}

FormatList image_format_names(void) {
    const char *names[COUNT_OF(CODECS)];
    for (size_t k = 0; k < COUNT_OF(CODECS); k++)
        names[k] = CODECS[k]->name;
    return join_words(names, COUNT_OF(CODECS));
}

static FormatList writable_extensions(void) {
    const char *extensions[COUNT_OF(CODECS)];
    size_t count = 0;
    for (size_t k = 0; k < COUNT_OF(CODECS); k++)
        if (CODECS[k]->encode)
            extensions[count++] = CODECS[k]->extensions[0];
    return join_words(extensions, count);
}

bool is_image_name(const char *name) {
    for (size_t k = 0; k < COUNT_OF(CODECS); k++)
        if (is_named_for(CODECS[k], name))
            return true;
    return false;
}

bool folder_images(Context *ctx, const char *path, Names *names) {
    return folder_list(ctx, path, is_image_name, names);
}

Image *image_decode(Context *ctx, const char *name, Bytes bytes, Decoding decoding) {
    const Codec *codec = codec_by_signature(bytes);
    if (!codec && !check_not_foreign(ctx, name, bytes))
        return NULL;
    if (!codec && is_named_for(&TGA_CODEC, name))
        codec = &TGA_CODEC;
    if (!codec) {
        record_failure(ctx, LUMAT_ERROR_FORMAT, "%s: not an %s image", name,
                       image_format_names().text);
        return NULL;
    }
    if (codec == &TIFF_CODEC && is_named_for(&RAW_CODEC, name))
        codec = &RAW_CODEC;
    SCOPED(reading_free) ImageReading reading = {ctx, name, bytes, decoding};
    if (!codec->is_exr && wanted_layer(&reading))
        reading_warn(&reading, "only an EXR has layers, so --layer has no effect on it");
    Image *image = codec->decode(&reading);
    image = image ? develop(&reading, image) : NULL;
    if (!image)
        locate_failure(ctx, "%s", name);
    return image;
}

Image *image_read(Context *ctx, const char *path, Decoding decoding) {
    SCOPED(file_unmap) Bytes bytes = {0};
    return file_map(ctx, path, &bytes) ? image_decode(ctx, path, bytes, decoding) : NULL;
}

bool image_read_light_note(Context *ctx, const char *path, LightNote *note) {
    SCOPED(file_unmap) Bytes bytes = {0};
    *note = (LightNote){0};
    if (!file_map(ctx, path, &bytes))
        return false;
    const Codec *codec = codec_by_signature(bytes);
    if (!codec || !codec->decode_light_note || codec->decode_light_note(ctx, bytes, note))
        return true;
    locate_failure(ctx, "%s", path);
    return false;
}

static const Codec *codec_for_writing(Context *ctx, const char *path) {
    for (size_t k = 0; k < COUNT_OF(CODECS); k++)
        if (CODECS[k]->encode && is_named_for(CODECS[k], path))
            return CODECS[k];
    record_failure(ctx, LUMAT_ERROR_ARGUMENT, "%s: an image's name must end in %s", path,
                   writable_extensions().text);
    return NULL;
}

bool image_check_path(Context *ctx, const char *path) {
    SCOPED(output_discard) Output output = {0};
    return codec_for_writing(ctx, path) && output_open(ctx, path, &output);
}

static bool finish_writing(Context *ctx, Output *output, bool encoded) {
    if (encoded)
        return output_commit(ctx, output);
    if (ferror(output->stream))
        record_failure(ctx, LUMAT_ERROR_FILE, "cannot write: %s", strerror(errno));
    locate_failure(ctx, "%s", output->path);
    return false;
}

/* Clipping less than this share of the light gives no warning. A smaller share would warn of
 * rounding. */
static const double NOTABLE_LOSS = 0.0005;

static void warn_of_clipping(Context *ctx, const Image *panorama, const char *path,
                             float exposure) {
    const Rgb white = splat3(exp2f(-exposure));
    double light = 0, lost = 0;
    for (size_t y = 0, i = 0; y < panorama->size.height; y++) {
        const double solid_angle = sin(M_PI * ((double)y + 0.5) / panorama->size.height);
        for (size_t x = 0; x < panorama->size.width; x++, i++) {
            light += solid_angle * sum3(positive_part(image_rgb(panorama, i)));
            lost += solid_angle * sum3(positive_part(image_rgb(panorama, i) - white));
        }
    }
    if (lost > NOTABLE_LOSS * light)
        warn(ctx,
             "%s: it stops at white, which clips %.1f%% of the panorama's light; EXR keeps it all",
             path, 100 * lost / light);
}

bool image_write(Context *ctx, const Image *image, const char *path, Encoding encoding) {
    SCOPED(output_discard) Output output = {0};
    const Codec *codec = codec_for_writing(ctx, path);
    if (codec && !codec->is_exr && encoding.layer_count > 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "%s: only an EXR can hold layers", path);
    if (codec && codec->is_for_screens && encoding.is_panorama &&
        !(codec == &TIFF_CODEC && keeps_all_light(ctx, encoding)))
        warn_of_clipping(ctx, image, path, encoding.exposure);
    return codec && output_open(ctx, path, &output) &&
           finish_writing(ctx, &output, codec->encode(ctx, image, encoding, output.stream));
}

bool png_file_write(Context *ctx, const PngCodes *png, const char *path) {
    SCOPED(output_discard) Output output = {0};
    return output_open(ctx, path, &output) &&
           finish_writing(ctx, &output, write_png(ctx, png, output.stream));
}

void warn_of_idle_encoding(Context *ctx, const char *path, Encoding encoding) {
    const Codec *codec = codec_for_writing(&(Context){0}, path);
    if (codec && !codec->is_for_screens && encoding.exposure != 0)
        warn(ctx, "%s: --exposure has no effect on linear %s", path, codec->name);
    if (codec && !codec->is_for_screens && ctx->files.view)
        warn(ctx, "%s: --view has no effect on linear %s", path, codec->name);
    if (codec && !codec->is_exr && encoding.half)
        warn(ctx, "%s: --half has no effect on %s", path, codec->name);
}

/* An EXR's writer seeks back, which open_memstream() takes as the end of the file. */
void *image_encode(Context *ctx, const Image *image, const char *name, Encoding encoding,
                   size_t *size) {
    const Codec *codec = codec_for_writing(ctx, name);
    if (!codec)
        return NULL;
    SCOPED(output_discard)
    Output memory = {.stream = stream_in_memory()};
    if (memory.stream && codec->encode(ctx, image, encoding, memory.stream) &&
        fseeko(memory.stream, 0, SEEK_END) == 0) {
        const size_t length = (size_t)ftello(memory.stream);
        SCOPED_MEMORY void *data = allocate(ctx, length, 1);
        if (data && fseeko(memory.stream, 0, SEEK_SET) == 0 &&
            fread(data, length, 1, memory.stream) == 1) {
            *size = length;
            return TAKE(data);
        }
    }
    record_failure(ctx, LUMAT_ERROR_MEMORY, "%s: there is no memory to encode it", name);
    return NULL;
}
