/* Opens a TIFF on the caller's own bytes or stream, and keeps libtiff from printing. */
#pragma once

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
