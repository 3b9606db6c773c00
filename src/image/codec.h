/* Image files. Each format has one file with its decoder and any encoder. */
#pragma once

#include "base/file.h"
#include "image/image.h"

typedef struct {
    bool raw;      /* Take PNG, JPEG and TIFF codes as linear, as normal maps need. */
    bool no_alpha; /* Drop a PNG's alpha without multiplying by it, as textures need. */
} Decoding;

Image *image_read(Context *ctx, const char *path, Decoding decoding);

/* Decodes a file that is already in memory. `name` is for messages. */
Image *image_decode(Context *ctx, const char *name, Bytes bytes, Decoding decoding);

/* What an EXR's header can say of the one light that lit it. */
#define DIRECTION_ATTRIBUTE "lumat:direction"   /* v3f */
#define CALIBRATED_ATTRIBUTE "lumat:calibrated" /* int: 1 for a basis image. */

typedef struct {
    bool has_direction, calibrated;
    double direction[3];
} LightNote;

/* Other formats say nothing. */
bool image_read_light_note(Context *ctx, const char *path, LightNote *note);

bool image_write(Context *ctx, const Image *image, const char *path, const lumat_write_opts *opts);
bool image_write_noted_exr(Context *ctx, const Image *image, const char *path, bool half,
                           const LightNote *note);

/* The file that image_write() would make, for free(). */
void *image_encode(Context *ctx, const Image *image, const char *name, const lumat_write_opts *opts,
                   size_t *size);

bool image_check_path(Context *ctx, const char *path);

/* The codecs. Their messages give the cause, and the caller adds the file's name. */
Image *decode_exr(Context *ctx, Bytes bytes, Decoding decoding);
Image *decode_hdr(Context *ctx, Bytes bytes, Decoding decoding);
Image *decode_png(Context *ctx, Bytes bytes, Decoding decoding);
Image *decode_jpeg(Context *ctx, Bytes bytes, Decoding decoding);
Image *decode_tiff(Context *ctx, Bytes bytes, Decoding decoding);
bool decode_exr_light_note(Context *ctx, Bytes bytes, LightNote *note);
bool encode_exr(Context *ctx, const Image *image, const lumat_write_opts *opts, FILE *stream);
bool encode_noted_exr(Context *ctx, const Image *image, bool half, const LightNote *note,
                      FILE *stream);
bool encode_hdr(Context *ctx, const Image *image, const lumat_write_opts *opts, FILE *stream);
bool encode_png(Context *ctx, const Image *image, const lumat_write_opts *opts, FILE *stream);
bool encode_jpeg(Context *ctx, const Image *image, const lumat_write_opts *opts, FILE *stream);
