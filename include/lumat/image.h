/* Float images, their files, and how far apart two of them are. */
#ifndef LUMAT_IMAGE_H
#define LUMAT_IMAGE_H

#include <lumat/context.h>

/* Rows from the top, with channels interleaved: RGB, or RGBA with premultiplied alpha.
 * Threads may share an image that none of them changes. */
typedef struct lumat_image lumat_image;

/* A black image of 3 or 4 channels. */
LUMAT_API lumat_status lumat_image_new(lumat_context *ctx, lumat_size size, uint32_t channels,
                                       lumat_image **image);
LUMAT_API void lumat_image_free(lumat_image *image);

LUMAT_API lumat_size lumat_image_size(const lumat_image *image);
LUMAT_API uint32_t lumat_image_channels(const lumat_image *image);
LUMAT_API float *lumat_image_pixels(lumat_image *image);

/* Reads EXR, Radiance HDR, PNG, JPEG, TIFF or camera raw, and converts it to the context's colour
 * space. Untagged whole-number codes are sRGB. With a warning, NaN becomes 0, and infinity the
 * largest half float. */
LUMAT_API lumat_status lumat_image_read(lumat_context *ctx, const char *path, lumat_image **image);

/* Reads a lat-long panorama: as above, and warns unless it is twice as wide as high. */
LUMAT_API lumat_status lumat_panorama_read(lumat_context *ctx, const char *path,
                                           lumat_image **panorama);

/* Reads a projector's slide. Whole-number codes are sRGB, and it is never converted. */
LUMAT_API lumat_status lumat_pattern_read(lumat_context *ctx, const char *path,
                                          lumat_image **pattern);

typedef struct lumat_decode_opts {
    size_t struct_size;
    bool panorama; /* Read it as lumat_panorama_read() does. */
    bool pattern;  /* Or as lumat_pattern_read() does. */
} lumat_decode_opts;

/* Reads an image file that is in memory. `name` is for messages. */
LUMAT_API lumat_status lumat_image_decode(lumat_context *ctx, const char *name, const void *data,
                                          size_t size, const lumat_decode_opts *opts,
                                          lumat_image **image);

typedef struct lumat_write_opts {
    size_t struct_size;
    float exposure; /* Stops of gain, for PNG, JPEG and TIFF. */
    bool half;      /* 16-bit EXR in place of 32-bit. Values stop at 65504. */
    bool panorama;  /* A TIFF then has floats, unless there is an exposure or a view. Any file that
                       stops at white gives a warning that says how much light it clips. */
    bool sixteen_bits; /* A PNG has 16 bits in place of 8. */
} lumat_write_opts;

/* The extension gives the format: .exr, .hdr, .png, .jpg, .jpeg, .tif or .tiff. All but HDR and
 * JPEG keep alpha. The last three formats go through the context's view. */
LUMAT_API lumat_status lumat_image_write(lumat_context *ctx, const lumat_image *image,
                                         const char *path, const lumat_write_opts *opts);

typedef struct lumat_layer {
    const char *name;
    const lumat_image *image;
    const char *channels; /* A letter for each of its first channels, such as "RGB" or "XY". */
} lumat_layer;

/* One EXR of the picture and of layers of its size. Those that are not "RGB" stay 32-bit. */
LUMAT_API lumat_status lumat_image_write_layers(lumat_context *ctx, const lumat_image *picture,
                                                const lumat_layer *layers, size_t count,
                                                const char *path, const lumat_write_opts *opts);

/* The bytes that lumat_image_write() would put in a file of this name. Release them with free(). */
LUMAT_API lumat_status lumat_image_encode(lumat_context *ctx, const lumat_image *image,
                                          const char *name, const lumat_write_opts *opts,
                                          void **data, size_t *size);

/* Fills `rgba` with four bytes a pixel for a screen: the view of it after `exposure` stops, over
 * black. */
LUMAT_API lumat_status lumat_image_display(lumat_context *ctx, const lumat_image *image,
                                           float exposure, uint8_t *rgba);

/* Fails if lumat_image_write() would refuse this path. Call it before a long render. */
LUMAT_API lumat_status lumat_image_check_path(lumat_context *ctx, const char *path);

/* Warns of each option, and of a view, that a file of this name has no use for. */
LUMAT_API lumat_status lumat_image_check_opts(lumat_context *ctx, const char *path,
                                              const lumat_write_opts *opts);

/* Resamples by area, which keeps the mean. */
LUMAT_API lumat_status lumat_image_resize(lumat_context *ctx, const lumat_image *image,
                                          lumat_size size, lumat_image **resized);

typedef struct lumat_comparison {
    size_t struct_size; /* Set by the caller. */
    double psnr;        /* dB, after dividing by the reference's 99th percentile and clipping to
                           [0, 1]. Infinite for equal images. */
    double energy;      /* The image's sum over the reference's. */
} lumat_comparison;

typedef struct lumat_compare_opts {
    size_t struct_size;
    bool covered;             /* Count only pixels where the reference's alpha is above 0. */
    lumat_image **difference; /* If set, receives |image - reference|. */
} lumat_compare_opts;

/* Compares the RGB of two images of one size. */
LUMAT_API lumat_status lumat_image_compare(lumat_context *ctx, const lumat_image *image,
                                           const lumat_image *reference,
                                           const lumat_compare_opts *opts,
                                           lumat_comparison *result);

#endif
