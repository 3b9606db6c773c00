/* One image file on its way in: what the caller wants, and what the file says of itself. */
#pragma once

#include "base/os/file.h"
#include "image/coded.h"

typedef enum {
    AS_COLOUR, /* Its tags count, and it is converted to the working space. */
    AS_SRGB,   /* It is converted, but its tags do not count. */
    AS_CAMERA, /* Its tags count, but it keeps its own primaries. */
    AS_SLIDE,  /* Whole-number codes are sRGB. Nothing else is done. */
    AS_DATA    /* Its codes are taken as they are. */
} Meaning;

/* Shutter time, f-number and ISO speed. Each is 0 if it is unknown. */
typedef Vec3 CameraSettings;

/* As EXIF gives them. Each is 0 if it is unknown. */
typedef struct {
    float millimetres, equivalent; /* The focal length, and that of a 35 mm camera's lens. */
    float resolution, unit;        /* The sensor's pixels in a unit, and that unit's code. */
} Optics;

#ifdef __cplusplus
#define ATOMIC(type) type
#else
#define ATOMIC(type) _Atomic(type)
#endif

/* What photographs that belong together must share. Start it zeroed. The first one fills it,
 * and threads may share it after that. */
typedef struct {
    bool must_match; /* Nothing later checks their exposures, so unlike ones are an error. */
    bool has_first;
    char first[256];
    int orientation;
    Primaries primaries;
    CameraSettings settings;
    float white_balance[4], gain;  /* Of the first raw file. */
    ATOMIC(const char *) said[16]; /* The warnings so far, by their format. */
} PhotoSet;

typedef struct {
    Meaning meaning;
    bool linear;         /* Whole-number codes are linear, whatever the file says. */
    bool no_alpha;       /* Drop alpha without multiplying by it. */
    bool straight_alpha; /* Keep it without multiplying by it, as cut-outs need. */
    bool is_texture;     /* It is never turned, has no layers, and is clipped to the gamut. */
    bool may_stay_coded; /* As image/coded.h describes. */
    bool is_panorama;
    bool only_lights; /* Nobody looks at it, so a very wide one may be binned. */
    PhotoSet *set;    /* May be NULL. */
} Decoding;

typedef enum { CURVE_UNSTATED, CURVE_LINEAR, CURVE_SRGB, CURVE_POWER, CURVE_PQ, CURVE_TABLE } Curve;

/* A codec fills in what its file has. Whole-number codes come as 0 to 1. */
typedef struct {
    int bits; /* Of whole-number codes that stop at white: 8 or 16. Otherwise 0. */
    Curve curve;
    float gamma;     /* Of CURVE_POWER: light is the code to this power. */
    uint16_t *table; /* Of CURVE_TABLE: [channel][code]. It is owned. */
    Primaries primaries;
    LIST(uint8_t) profile; /* ICC. It outranks the curve and the primaries. */
    Rgb gain;              /* Black is none. */
    bool is_straight;      /* Colour has not been multiplied by alpha. */
    bool is_data, has_gain_map;
    bool could_be_aces; /* The format is often saved in ACEScg with no tag. */
    int orientation;    /* As orientation.h has it, or 0. */
    CameraSettings settings;
    Optics optics;
    float clips_at; /* Where a raw file's sensor saturates, before the gain. 0 if it is unknown. */
} Tags;

/* Pixels that were not finite, and the value that infinity was given. */
typedef struct {
    size_t overflowed, undefined;
    float peak;
} Mended;

/* Declare it SCOPED(reading_free). */
typedef struct {
    Context *ctx;
    const char *name;
    Bytes bytes;
    Decoding decoding;
    Tags tags;
    Mended mended;
} ImageReading;

void reading_free(ImageReading *reading);

/* Warns with the file's name, but only once for a set of photographs. */
void reading_warn(const ImageReading *reading, const char *format, ...) PRINTF_LIKE(2);

/* Whether what the file says of its colours counts. */
static inline bool heeds_tags(const ImageReading *reading) {
    return reading->decoding.meaning == AS_COLOUR || reading->decoding.meaning == AS_CAMERA;
}

/* The layer that the user has asked for, or NULL. */
static inline const char *wanted_layer(const ImageReading *reading) {
    return reading->decoding.is_texture ? NULL : reading->ctx->files.layer;
}

/* From a block that starts with "Exif", or a JPEG file that holds one. */
void read_exif(Bytes bytes, Tags *tags);

/* In the picture's pixels, or 0 if the tags do not give it. */
float focal_length_of(Optics optics, Size size);

/* A float format whose rows can be read in any order, by several threads. */
typedef struct {
    Size size;
    uint32_t channels;
    size_t block; /* This many rows are stored together. */

    /* Fills `rows` with the file's, from row `top` down. */
    bool (*read)(Context *ctx, const void *file, size_t top, Image *rows);
    const void *file;
} Bands;

/* The whole picture, binned on the way if the decoding allows it. */
Image *read_bands(ImageReading *reading, const Bands *bands);

/* Gives values that are not finite a meaning. Threads may share `mended`. */
void mend_non_finite(Image *image, Mended *mended);

/* It takes the image. A failure's message lacks the file's name. */
Image *develop(ImageReading *reading, Image *stored);
