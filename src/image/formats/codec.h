/* Image files. A format is one file that defines a Codec, and one row of CODECS in codec.c. */
#pragma once

#include "base/os/folder.h"
#include "image/formats/reading.h"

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

/* One image on its way out. */
typedef struct {
    float exposure;
    bool half;
    bool is_panorama;      /* Its light above white is most of its light, so a TIFF has floats. */
    const LightNote *note; /* For an EXR. It may be NULL. */
    const lumat_layer *layers; /* Only an EXR can have any. */
    size_t layer_count;
    bool uncompressed; /* Of an EXR that is only kept for a while. */
    bool sixteen_bits; /* Of a PNG. */
} Encoding;

/* Whether a TIFF is to have floats. An exposure or a view asks for a picture to look at. */
static inline bool keeps_all_light(const Context *ctx, Encoding encoding) {
    return encoding.is_panorama && encoding.exposure == 0 && !ctx->files.view;
}

bool image_write(Context *ctx, const Image *image, const char *path, Encoding encoding);

/* The file that image_write() would make, for free(). */
void *image_encode(Context *ctx, const Image *image, const char *name, Encoding encoding,
                   size_t *size);

/* An untagged JPEG of RGB bytes, for free(). Every frequency is rounded to `step` codes, which
 * gives the least squared error for its size. */
uint8_t *jpeg_of_data(Context *ctx, const uint8_t *codes, Size size, unsigned step, size_t *bytes);

/* Rows of a PNG's RGB or RGBA codes. Those of 16 bits have the high byte first. */
typedef struct {
    const uint8_t *codes;
    Size size;
    uint32_t channels;
    int bits;
    bool is_srgb;
    bool is_slide; /* It has long runs of one colour. */
} PngCodes;

bool write_png(Context *ctx, const PngCodes *png, FILE *stream);
bool png_file_write(Context *ctx, const PngCodes *png, const char *path);
bool encode_png(Context *ctx, const Image *image, Encoding encoding, FILE *stream);

bool image_check_path(Context *ctx, const char *path);

/* Warns of each setting that the file's format has no use for. */
void warn_of_idle_encoding(Context *ctx, const char *path, Encoding encoding);

/* The names of a folder's image files, with 2 before 10. Hidden files are left out. */
bool folder_images(Context *ctx, const char *path, Names *names);

/* A list for a message. */
typedef struct {
    char text[128];
} FormatList;

/* "EXR, HDR, PNG, JPEG, TIFF, WebP, BMP, TGA or camera raw" */
FormatList image_format_names(void);

/* A format. Its functions' messages give the cause, and their caller adds the file's name. */
typedef struct {
    const char *name;
    const char *const *extensions;           /* The usual one is first, and NULL is last. */
    bool (*recognises)(Bytes bytes);         /* NULL if the format has no signature. */
    Image *(*decode)(ImageReading *reading); /* As it is stored. It fills in the tags. */

    /* These may be NULL. */
    bool (*encode)(Context *ctx, const Image *image, Encoding encoding, FILE *stream);
    bool (*decode_light_note)(Context *ctx, Bytes bytes, LightNote *note);

    bool is_for_screens; /* It is written through the view. */
    bool is_exr;         /* It has layers and half floats. */
} Codec;

/* Some raw files start as a TIFF does, but break its rules. */
bool libraw_knows(Bytes bytes);

extern const Codec EXR_CODEC, HDR_CODEC, PNG_CODEC, JPEG_CODEC, TIFF_CODEC, WEBP_CODEC, BMP_CODEC,
    TGA_CODEC, RAW_CODEC;

/* Whether it ends as a kind of image that lumat reads. */
bool is_image_name(const char *name);
