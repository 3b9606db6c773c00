/* The measurements that a lighting is fitted to: means over small rectangles of the picture. They
 * have little noise, and hardly change if the picture moves by a pixel. */
#pragma once

#include "transport/stage/stage.h"

/* What a pixel is used for. */
typedef enum { MARK_UNUSED, MARK_SUBJECT, MARK_PAINTED, MARK_GLOSSY } Mark;

/* The pixels in the window that have the mark. A mirror shows its lamps more sharply than a dome
 * can, so glossy bins overlap, and fade out from their middles. That blurs both alike. */
typedef struct {
    Window window;
    Mark mark;
    Vec2 middle, fading; /* The weight falls by that much in a pixel. */
    float pixels;        /* The sum of the weights. */
} Bin;

/* Declare it SCOPED(bins_free). */
typedef struct {
    Size size;
    uint8_t *marks;
    LIST(Bin) list;
} Bins;

static inline float bin_weight(const Bins *bins, const Bin *bin, size_t x, size_t y) {
    return bins->marks[y * bins->size.width + x] != bin->mark
               ? 0
               : (1 - fabsf((float)(int)x - bin->middle.x) * bin->fading.x) *
                     (1 - fabsf((float)(int)y - bin->middle.y) * bin->fading.y);
}

/* It marks the pixels that the subject covers wholly, and has no bins yet. */
bool bins_new(Context *ctx, const StageTransport *T, Bins *bins);
void bins_free(Bins *bins);

/* Changes the subject's mark where the fine dome leaves a pixel out. */
void mark_glossy(const StageTransport *T, Bins *bins);

size_t count_marks(const Bins *bins, Mark mark);

/* Unmarks every pixel that is within this many of an unused one. */
bool erode_marks(Context *ctx, Bins *bins, size_t radius);

/* Covers a mark's pixels with bins of at least this area, and keeps one in `every` of those. */
bool add_bins(Context *ctx, Bins *bins, Mark mark, size_t least_area, size_t every);
