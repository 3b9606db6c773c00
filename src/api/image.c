#include "api/call.h"
#include "image/colour/screen.h"
#include "image/compare.h"
#include "image/formats/codec.h"
#include "image/panorama/panorama.h"

lumat_status lumat_image_new(lumat_context *ctx, lumat_size size, uint32_t channels,
                             lumat_image **image) {
    if (channels != 3 && channels != 4)
        return status_of(
            ctx, fail(ctx, LUMAT_ERROR_ARGUMENT, "an image has 3 or 4 channels, not %u", channels));
    return DELIVER(ctx, image, image_new(ctx, size, channels));
}

void lumat_image_free(lumat_image *image) { image_free(image); }

lumat_size lumat_image_size(const lumat_image *image) { return image->size; }

uint32_t lumat_image_channels(const lumat_image *image) { return image->channels; }

float *lumat_image_pixels(lumat_image *image) { return image->pixels; }

lumat_status lumat_image_read(lumat_context *ctx, const char *path, lumat_image **image) {
    return DELIVER(ctx, image, image_read(ctx, path, (Decoding){0}));
}

lumat_status lumat_panorama_read(lumat_context *ctx, const char *path, lumat_image **panorama) {
    return DELIVER(ctx, panorama, panorama_read(ctx, path, IS_SEEN));
}

lumat_status lumat_pattern_read(lumat_context *ctx, const char *path, lumat_image **pattern) {
    return DELIVER(ctx, pattern, image_read(ctx, path, (Decoding){AS_SLIDE}));
}

static bool read_encoding(Context *ctx, const lumat_write_opts *opts, Encoding *encoding) {
    lumat_write_opts known;
    if (!READ_OPTIONS(ctx, opts, &known))
        return false;
    *encoding =
        (Encoding){known.exposure, known.half, known.panorama, .sixteen_bits = known.sixteen_bits};
    return check_exposure(ctx, known.exposure);
}

lumat_status lumat_image_check_opts(lumat_context *ctx, const char *path,
                                    const lumat_write_opts *opts) {
    Encoding encoding;
    if (!read_encoding(ctx, opts, &encoding))
        return ctx->status;
    warn_of_idle_encoding(ctx, path, encoding);
    return LUMAT_OK;
}

lumat_status lumat_image_write(lumat_context *ctx, const lumat_image *image, const char *path,
                               const lumat_write_opts *opts) {
    Encoding encoding;
    return status_of(ctx, read_encoding(ctx, opts, &encoding) &&
                              image_write(ctx, image, path, encoding));
}

lumat_status lumat_image_write_layers(lumat_context *ctx, const lumat_image *picture,
                                      const lumat_layer *layers, size_t count, const char *path,
                                      const lumat_write_opts *opts) {
    Encoding encoding;
    if (!read_encoding(ctx, opts, &encoding))
        return ctx->status;
    for (const lumat_layer *layer = layers; layer < layers + count; layer++)
        if (!same_size(layer->image->size, picture->size) ||
            strlen(layer->channels) > layer->image->channels)
            return status_of(ctx, fail(ctx, LUMAT_ERROR_ARGUMENT,
                                       "the layer %s needs the picture's size, and channels for %s",
                                       layer->name, layer->channels));
    encoding.layers = layers, encoding.layer_count = count;
    return status_of(ctx, image_write(ctx, picture, path, encoding));
}

lumat_status lumat_image_decode(lumat_context *ctx, const char *name, const void *data, size_t size,
                                const lumat_decode_opts *opts, lumat_image **image) {
    lumat_decode_opts known;
    if (!READ_OPTIONS(ctx, opts, &known))
        return ctx->status;
    const Bytes bytes = {data, size};
    return DELIVER(ctx, image,
                   known.panorama ? panorama_decode(ctx, name, bytes)
                                  : image_decode(ctx, name, bytes,
                                                 (Decoding){known.pattern ? AS_SLIDE : AS_COLOUR}));
}

lumat_status lumat_image_encode(lumat_context *ctx, const lumat_image *image, const char *name,
                                const lumat_write_opts *opts, void **data, size_t *size) {
    Encoding encoding;
    if (!read_encoding(ctx, opts, &encoding))
        return ctx->status;
    return DELIVER(ctx, data, image_encode(ctx, image, name, encoding, size));
}

lumat_status lumat_image_display(lumat_context *ctx, const lumat_image *image, float exposure,
                                 uint8_t *rgba) {
    return status_of(ctx, image_display(ctx, image, exposure, rgba));
}

lumat_status lumat_image_check_path(lumat_context *ctx, const char *path) {
    return status_of(ctx, image_check_path(ctx, path));
}

lumat_status lumat_image_resize(lumat_context *ctx, const lumat_image *image, lumat_size size,
                                lumat_image **resized) {
    return DELIVER(ctx, resized, image_resample(ctx, image, size, true));
}

lumat_status lumat_image_compare(lumat_context *ctx, const lumat_image *image,
                                 const lumat_image *reference, const lumat_compare_opts *opts,
                                 lumat_comparison *result) {
    lumat_compare_opts known;
    lumat_comparison found;
    if (!READ_OPTIONS(ctx, opts, &known) ||
        !image_compare(ctx, image, reference, known.covered, &found))
        return ctx->status;
    if (known.difference &&
        DELIVER(ctx, known.difference, image_difference(ctx, image, reference)) != LUMAT_OK)
        return ctx->status;
    write_result(result, &found, sizeof found);
    return LUMAT_OK;
}
