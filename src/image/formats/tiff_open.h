/* Opens a TIFF on the caller's own bytes or stream, and keeps libtiff from printing. */
#pragma once

#include "base/os/file.h"
#include "image/formats/codec.h"
#include "image/formats/reading.h"

#include <tiffio.h>

typedef struct {
    thandle_t handle;
    TIFFReadWriteProc read, write;
    TIFFSeekProc seek;
    TIFFSizeProc size;
    char complaint[256]; /* libtiff's first error. */
} TiffClient;

/* The client must outlive the result, which may be NULL. */
TIFF *tiff_open(TiffClient *client, const char *mode);
void tiff_close(TIFF **tiff);

/* A file in memory. Set only its bytes. It must outlive the result too. */
typedef struct {
    Bytes bytes;
    uint64_t at;
    TiffClient client;
} TiffSource;

TIFF *tiff_open_source(TiffSource *source);

/* A field of the current directory, or its default, or 0. */
uint16_t tiff_short(TIFF *tiff, uint32_t tag);
uint32_t tiff_long(TIFF *tiff, uint32_t tag);

/* What a DNG asks of its readers that LibRaw does not do. */

/* The parameters of each GainMap opcode, which corrects a lens's shading. Free its items. */
typedef LIST(uint8_t) GainMaps;

/* Refuses a DNG that would come out wrong, and names the cause. Any other raw file passes. */
bool dng_inspect(Context *ctx, Bytes file, GainMaps *maps);

/* `colours` has the channels of the sensor's top left 2 by 2 pixels, or is NULL if each pixel has
 * all three. */
void dng_apply_gains(const GainMaps *maps, const int *colours, Image *image);

/* Writes 16-bit TIFF, through libtiff. */
bool encode_tiff(Context *ctx, const Image *image, Encoding encoding, FILE *stream);
