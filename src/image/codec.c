#include "image/codec.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
    const char *extension, *signature;
    Image *(*decode)(Context *, Bytes, Decoding);
    bool (*encode)(Context *, const Image *, const lumat_write_opts *, FILE *);
} Codec;

static const Codec CODECS[] = {
    {".exr", "\x76\x2f\x31\x01", decode_exr, encode_exr},
    {".hdr", "#?", decode_hdr, encode_hdr},
    {".png", "\x89PNG", decode_png, encode_png},
    {".jpg", "\xff\xd8", decode_jpeg, encode_jpeg},
    {".jpeg", "\xff\xd8", decode_jpeg, encode_jpeg},
    {".tif", "II", decode_tiff, NULL},
    {".tif", "MM", decode_tiff, NULL},
};

static const Codec *const EXR_CODEC = CODECS;

static void clear_non_finite(Context *ctx, const char *name, Image *image) {
    size_t count = 0;
    for (size_t i = 0; i < pixel_count(image->size); i++) {
        float *pixel = image_pixel(image, i);
        bool finite = true;
        for (uint32_t c = 0; c < image->channels; c++)
            if (!isfinite(pixel[c])) {
                pixel[c] = 0;
                finite = false;
            }
        count += !finite;
    }
    if (count)
        warn(ctx, "%s: %zu pixels hold NaN or infinite values, which count as 0", name, count);
}

static bool has_signature(Bytes bytes, const Codec *codec) {
    const size_t length = strlen(codec->signature);
    return bytes.size >= length && memcmp(bytes.data, codec->signature, length) == 0;
}

Image *image_decode(Context *ctx, const char *name, Bytes bytes, Decoding decoding) {
    for (const Codec *codec = CODECS; codec < CODECS + COUNT_OF(CODECS); codec++) {
        if (!has_signature(bytes, codec))
            continue;
        Image *image = codec->decode(ctx, bytes, decoding);
        if (image)
            clear_non_finite(ctx, name, image);
        else
            locate_failure(ctx, "%s", name);
        return image;
    }
    record_failure(ctx, LUMAT_ERROR_FORMAT, "%s: not an EXR, HDR, PNG, JPEG or TIFF image", name);
    return NULL;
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
    if (!has_signature(bytes, EXR_CODEC) || decode_exr_light_note(ctx, bytes, note))
        return true;
    locate_failure(ctx, "%s", path);
    return false;
}

static const Codec *codec_for_writing(Context *ctx, const char *path) {
    for (const Codec *codec = CODECS; codec < CODECS + COUNT_OF(CODECS); codec++)
        if (codec->encode && has_extension(path, codec->extension))
            return codec;
    record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                   "%s: an image's name must end in .exr, .hdr, .png or .jpg", path);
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

bool image_write(Context *ctx, const Image *image, const char *path, const lumat_write_opts *opts) {
    SCOPED(output_discard) Output output = {0};
    const Codec *codec = codec_for_writing(ctx, path);
    return codec && output_open(ctx, path, &output) &&
           finish_writing(ctx, &output, codec->encode(ctx, image, opts, output.stream));
}

bool image_write_noted_exr(Context *ctx, const Image *image, const char *path, bool half,
                           const LightNote *note) {
    SCOPED(output_discard) Output output = {0};
    return output_open(ctx, path, &output) &&
           finish_writing(ctx, &output, encode_noted_exr(ctx, image, half, note, output.stream));
}

/* An EXR's writer seeks back, which open_memstream() takes as the end of the file. */
void *image_encode(Context *ctx, const Image *image, const char *name, const lumat_write_opts *opts,
                   size_t *size) {
    const Codec *codec = codec_for_writing(ctx, name);
    if (!codec)
        return NULL;
    SCOPED(output_discard)
    Output memory = {.stream = fdopen(memfd_create("image", MFD_CLOEXEC), "w+b")};
    if (memory.stream && codec->encode(ctx, image, opts, memory.stream) &&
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
