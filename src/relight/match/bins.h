/* The measurements that a lighting is fitted to: means over small rectangles of the picture. They
 * have little noise, and hardly change if the picture moves by a pixel. */
#pragma once

#include "transport/stage/stage.h"

/* What a pixel is used for. */
typedef enum { MARK_UNUSED, MARK_SUBJECT, MARK_PAINTED } Mark;

/* The pixels in the window that have the mark. */
typedef struct {
    Window window;
    uint32_t pixels;
    Mark mark;
} Bin;

/* Declare it SCOPED(bins_free). */
typedef struct {
    Size size;
    uint8_t *marks;
    LIST(Bin) list;
} Bins;

/* It marks the pixels that the subject covers wholly, and has no bins yet. */
bool bins_new(Context *ctx, const StageTransport *T, Bins *bins);
void bins_free(Bins *bins);

size_t count_marks(const Bins *bins, Mark mark);

/* Unmarks every pixel that is within this many of an unused one. */
bool erode_marks(Context *ctx, Bins *bins, size_t radius);

/* Covers a mark's pixels with about `most` bins or fewer, and keeps one in `every` of those. */
bool add_bins(Context *ctx, Bins *bins, Mark mark, size_t most, size_t every);

/* The picture's pixel is `offset` further on than the bin's. */
Rgb bin_mean(const Bins *bins, const Bin *bin, const Image *picture, ptrdiff_t offset);
