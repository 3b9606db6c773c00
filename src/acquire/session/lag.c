#include "acquire/session/lag.h"

#include "image/compare.h"

enum { MOST_WATCHED = 50000, FEWEST_LIT = 24 };

static const float WELL_LIT = 0.15f, MOST_OF_IT = 0.7f;

bool lag_watch_new(Context *ctx, const Image *white, const Image *black, const uint8_t *saturated,
                   size_t slide_pixels, LagWatch *watch) {
    const size_t pixels = pixel_count(white->size), stride = pixels / MOST_WATCHED | 1;
    const float least = 3 * WELL_LIT * image_white(ctx, white);
    for (size_t j = 0; j < pixels; j += stride) {
        const float dark = sum3(image_rgb(black, j)), light = sum3(image_rgb(white, j)) - dark;
        if (!saturated[j] && light > least &&
            !LIST_PUSH(ctx, &watch->watched, (WatchedPixel){(uint32_t)j, dark, light, 0}))
            return false;
    }
    watch->slide_pixels = slide_pixels;
    watch->last_slide = allocate(ctx, slide_pixels, 1);
    return watch->last_slide && !isnan(least);
}

void lag_watch_free(LagWatch *watch) {
    free(watch->watched.items);
    free(watch->last_slide);
}

/* A photograph that changes by less than this shows the slide before. Less misses repeats under
 * noise. */
static const float REPEATED = 0.1f;

int lag_watch_check(LagWatch *watch, const uint8_t *slide, const Image *photo) {
    if (watch->watched.count < FEWEST_LIT)
        return NO_LAG;
    uint8_t overlap = 0;
    for (size_t i = 0; i < watch->slide_pixels; i++)
        overlap |= (slide[i] != 0) & (watch->last_slide[i] != 0);
    memcpy(watch->last_slide, slide, watch->slide_pixels);

    size_t in_either = 0, in_both = 0;
    float change = 0;
    for (size_t k = 0; k < watch->watched.count; k++) {
        WatchedPixel *watched = &watch->watched.items[k];
        const float share =
            (sum3(image_rgb(photo, watched->pixel)) - watched->black) / watched->flood;
        if (max_f(share, watched->share) > MOST_OF_IT) {
            in_either++;
            in_both += min_f(share, watched->share) > MOST_OF_IT;
            change += fabsf(share - watched->share);
        }
        watched->share = share;
    }
    const bool enough = in_either >= FEWEST_LIT, last_repeated = watch->last_repeated;
    watch->last_repeated = enough && change < REPEATED * (float)in_either;
    if (overlap || !enough || 6 * in_both < in_either)
        return NO_LAG;
    return watch->last_repeated ? 0 : last_repeated ? 1 : NO_LAG;
}
