/* Opens a TIFF on the caller's own bytes or stream, and keeps libtiff from printing. */
#pragma once

#include "base/file.h"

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
