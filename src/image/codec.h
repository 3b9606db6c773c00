/* Image files. A format is one file that defines a Codec, and one row of CODECS in codec.c. */
#pragma once

#include "base/file.h"
#include "base/folder.h"
#include "image/image.h"

typedef struct {
    bool raw;            /* Take PNG, JPEG and TIFF codes as linear, as normal maps need. */
    bool no_alpha;       /* Drop a PNG's alpha without multiplying by it, as textures need. */
    bool straight_alpha; /* Keep it without multiplying by it, as cut-outs need. */
    bool as_stored; /* Ignore the orientation tag, which texture coordinates know nothing of. */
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

/* The names of a folder's image files, with 2 before 10. Hidden files are left out. */
bool folder_images(Context *ctx, const char *path, Names *names);

/* A list for a message. */
typedef struct {
    char text[128];
} FormatList;

/* "EXR, HDR, PNG, JPEG or TIFF" */
FormatList image_format_names(void);

/* A format. Its functions' messages give the cause, and their caller adds the file's name. */
typedef struct {
    const char *name;
    const char *extensions[2]; /* The usual one, and any other. */
    const char *signatures[2]; /* A file starts with one of them. */
    Image *(*decode)(Context *ctx, Bytes bytes, Decoding decoding);

    /* These may be NULL. */
    bool (*encode)(Context *ctx, const Image *image, const lumat_write_opts *opts, FILE *stream);
    bool (*decode_light_note)(Context *ctx, Bytes bytes, LightNote *note);
} Codec;

bool encode_noted_exr(Context *ctx, const Image *image, bool half, const LightNote *note,
                      FILE *stream);
