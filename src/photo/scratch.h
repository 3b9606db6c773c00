/* Photographs come light by light, and a stage's file goes tile by tile. A scratch file turns one
 * order into the other, so that memory need not hold them all. */
#pragma once

#include "image/image.h"
#include "transport/kernels/plane.h"

#include "base/os/file.h"

/* Declare it SCOPED(scratch_free). */
typedef struct {
    Output file;
    Size size;
    size_t count;
    Bytes mapped;
} Scratch;

/* It lies beside `path`. */
bool scratch_open(Context *ctx, const char *path, Scratch *scratch);
void scratch_free(Scratch *scratch);

/* Call this once, before any is stored. */
bool scratch_reserve(Context *ctx, Scratch *scratch, Size size, size_t count);

/* Threads may store different ones at once. */
bool scratch_store(Context *ctx, const Scratch *scratch, size_t photograph, const Image *picture);

/* Call this when all are stored, before the two that read. */
bool scratch_map(Context *ctx, Scratch *scratch);

void scratch_tile(const Scratch *scratch, size_t photograph, size_t tile, Rgb gain, Plane values);

/* It repeats the edge. */
Rgb scratch_pixel(const Scratch *scratch, size_t photograph, int x, int y);

/* Gives back the memory that reading has taken. */
void scratch_forget(const Scratch *scratch);
