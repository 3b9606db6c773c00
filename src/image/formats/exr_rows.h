/* The pixels of an EXR on its way out. OpenEXR would compress them by zlib, on threads of its own
 * or on none. */
#pragma once

#include "image/image.h"

#include <stdio.h>

typedef struct {
    const Image *image;
    size_t channel;
    bool is_half;
} ExrChannel;

/* The channels are in the order of their names. The stream must stand just after the file's table
 * of offsets, which this fills. */
bool write_exr_rows(Context *ctx, const ExrChannel *channels, size_t count, bool is_zipped,
                    FILE *stream);
