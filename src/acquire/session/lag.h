/* Detects a camera that lags, and so photographs the previous slide.
 *
 * Two slides with no lit pixel in common cannot both give a camera pixel most of its floodlit
 * value. If they do, and one photograph is nearly the same as the one before it, that one is a
 * repeat. Photographs that merely look alike, as those of unresolved stripes do, pass. */
#pragma once

#include "image/image.h"

enum { NO_LAG = -1 };

typedef struct {
    uint32_t pixel;
    float black, flood;
    float share; /* Its value in the last photograph, as a fraction of the flood. */
} WatchedPixel;

typedef struct {
    LIST(WatchedPixel) watched; /* Well-lit pixels. */
    uint8_t *last_slide;
    size_t slide_pixels;
    bool last_repeated;
} LagWatch;

bool lag_watch_new(Context *ctx, const Image *white, const Image *black, const uint8_t *saturated,
                   size_t slide_pixels, LagWatch *watch);
void lag_watch_free(LagWatch *watch);

/* NO_LAG, or how many photographs before this one the repeat is: 0 or 1. */
int lag_watch_check(LagWatch *watch, const uint8_t *slide, const Image *photo);
