#include "relight/match/target.h"

#include "image/compare.h"

enum { MOST_BINS = 2600, GLOSSY_AREAS = 16, LEAST_PIXELS = 16, ALL_CHANNELS = 7 };

void target_free(Target *target) {
    image_free(target->own);
    bins_free(&target->bins);
    free(target->clipped);
}

static bool check_shape(Context *ctx, const char *name, const Image *image, Size own) {
    const Size size = image->size;
    const double scale = fmax((double)size.width / own.width, (double)size.height / own.height);
    return fmax(scale * own.width - size.width, scale * own.height - size.height) <=
               fmax(scale, 1) + 0.5 ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "the %s is %ux%u, which is not the shape of the stage's %ux%u; it must be framed "
                "as the stage is",
                name, size.width, size.height, own.width, own.height);
}

/* The pixel of an image of any size that lies at one of the stage's. */
static size_t pixel_under(const Image *image, Size size, size_t x, size_t y) {
    const Size own = image->size;
    return same_size(own, size) ? y * own.width + x
                                : (2 * y + 1) * own.height / (2 * (size_t)size.height) * own.width +
                                      (2 * x + 1) * own.width / (2 * (size_t)size.width);
}

static bool has_clear_pixels(const Image *image) {
    for (size_t i = 0; image->channels == 4 && i < pixel_count(image->size); i++)
        if (image_alpha(image, i) < 0.5f)
            return true;
    return false;
}

static void unmark_hidden(const Image *picture, const Image *mask, Target *target) {
    const Size size = target->bins.size;
    const bool by_alpha = mask && has_clear_pixels(mask);
    for (size_t y = 0; y < size.height; y++)
        for (size_t x = 0; x < size.width; x++) {
            uint8_t *mark = &target->bins.marks[y * size.width + x];
            const size_t u = x + (size_t)target->shift[X], v = y + (size_t)target->shift[Y];
            if (*mark == MARK_UNUSED || u >= size.width || v >= size.height) {
                *mark = MARK_UNUSED;
                continue;
            }
            const size_t own = pixel_under(picture, size, u, v),
                         at = mask ? pixel_under(mask, size, u, v) : 0;
            const float shown = !mask      ? 1
                                : by_alpha ? image_alpha(mask, at)
                                           : largest(image_rgb(mask, at));
            if (!(shown >= 0.5f && image_alpha(picture, own) >= 0.99f &&
                  isfinite(sum3(image_rgb(picture, own)))))
                *mark = MARK_UNUSED;
        }
}

static Rgb given_at(const Image *picture, const Target *target, size_t x, size_t y) {
    return image_rgb(picture, pixel_under(picture, target->bins.size, x + (size_t)target->shift[X],
                                          y + (size_t)target->shift[Y]));
}

/* A channel is clipped if many pixels share its highest value. If all but a few do, it is merely
 * even. JPEG blurs that value, so the limit is a little lower. */
static Rgb clipping_limit(const Image *picture, const Target *target) {
    const Size size = target->bins.size;
    Rgb peak = BLACK, limit = splat3(INFINITY);
    size_t at_peak[3] = {0}, count = 0;
    for (size_t y = 0; y < size.height; y++)
        for (size_t x = 0; x < size.width; x++) {
            if (target->bins.marks[y * size.width + x] == MARK_UNUSED)
                continue;
            const Rgb value = given_at(picture, target, x, y);
            for (int c = 0; c < 3; c++)
                if (value[c] >= peak[c])
                    at_peak[c] = value[c] > peak[c] ? 1 : at_peak[c] + 1, peak[c] = value[c];
            count++;
        }
    for (int c = 0; c < 3; c++)
        if (peak[c] > 0 && at_peak[c] > 2 + count / 20000 &&
            (at_peak[c] < count - count / 50 || peak[c] == picture->clips_at))
            limit[c] = 0.97f * peak[c];
    return limit;
}

/* It returns how many pixels have a channel that is not clipped. A change of primaries spreads one
 * channel's clipping to all three. */
static size_t find_clipped(const Image *picture, bool is_converted, Target *target) {
    const Size size = target->bins.size;
    const Rgb limit = clipping_limit(picture, target);
    size_t left = count_marks(&target->bins, MARK_SUBJECT);
    for (size_t y = 0; largest(-limit) > -INFINITY && y < size.height; y++)
        for (size_t x = 0, i = y * size.width; x < size.width; x++, i++) {
            if (target->bins.marks[i] == MARK_UNUSED)
                continue;
            const Rgb value = given_at(picture, target, x, y);
            for (int c = 0; c < 3; c++)
                target->clipped[i] |= value[c] < limit[c] ? 0
                                      : is_converted      ? ALL_CHANNELS
                                                          : 1 << c;
            left -= target->clipped[i] == ALL_CHANNELS;
        }
    return left;
}

bool target_new(Context *ctx, Relighter *relighter, const Image *picture, const Image *mask,
                Target *target) {
    const LightStage stage = relighter->stage;
    const Size size = stage.T->setup.camera.size;
    const Primaries space = stage_primaries(stage);
    const bool is_converted = !same_primaries(stated_or(picture->primaries, space), space),
               fits = same_size(picture->size, size) && !is_converted;
    if (!check_shape(ctx, "target", picture, size) ||
        (mask && !check_shape(ctx, "mask", mask, size)) ||
        !(target->picture =
              fits ? picture : (target->own = image_fitted(ctx, picture, size, space))) ||
        !find_shift(ctx, relighter, target->picture, target->shift) ||
        !bins_new(ctx, stage.T, &target->bins))
        return false;
    target->offset = target->shift[Y] * (ptrdiff_t)size.width + target->shift[X];

    /* What is left of the misalignment must bring in no background. */
    const size_t margin = 1 + min_size(size.width, size.height) / 400,
                 covered = count_marks(&target->bins, MARK_SUBJECT);
    unmark_hidden(picture, mask, target);
    if (!erode_marks(ctx, &target->bins, margin) ||
        !(target->clipped = allocate(ctx, pixel_count(size), 1)))
        return false;
    const size_t shown = count_marks(&target->bins, MARK_SUBJECT),
                 left = find_clipped(picture, is_converted, target);
    target->used = (double)left / (double)(covered + !covered);
    if (left < LEAST_PIXELS)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "there is nothing to match: %s",
                    shown >= LEAST_PIXELS ? "the target is clipped all over the subject"
                    : mask                ? "the mask leaves out the whole subject"
                                          : "the subject covers too few of the target's pixels");
    const size_t area = divide_up(shown, MOST_BINS);
    mark_glossy(stage.T, &target->bins);
    return add_bins(ctx, &target->bins, MARK_SUBJECT, area, 1) &&
           (count_marks(&target->bins, MARK_GLOSSY) == 0 ||
            add_bins(ctx, &target->bins, MARK_GLOSSY, GLOSSY_AREAS * area, 1));
}

static Rgb wanted_at(const Target *target, size_t pixel) {
    return image_rgb(target->picture, (size_t)((ptrdiff_t)pixel + target->offset));
}

/* Where the target is clipped, any more light than it has is right too. */
static Rgb clipped_alike(const Target *target, const Image *relit, size_t pixel) {
    Rgb value = image_rgb(relit, pixel);
    for (int c = 0; target->clipped[pixel] && c < 3; c++)
        if (target->clipped[pixel] >> c & 1)
            value[c] = min_f(value[c], wanted_at(target, pixel)[c]);
    return value;
}

Rgb target_mean(const Target *target, const Bin *bin, const Image *relit, Rgb *clipped) {
    const Window window = bin->window;
    Rgb sum = BLACK, count = BLACK;
    for (size_t y = window.y; y < window.y + window.height; y++)
        for (size_t x = 0, i = y * target->bins.size.width + window.x; x < window.width; x++, i++) {
            const float weight = bin_weight(&target->bins, bin, window.x + x, y);
            if (weight == 0)
                continue;
            sum += weight * (relit ? clipped_alike(target, relit, i) : wanted_at(target, i));
            for (int c = 0; clipped && target->clipped[i] && c < 3; c++)
                count[c] += weight * (float)(target->clipped[i] >> c & 1);
        }
    if (clipped)
        *clipped = count / bin->pixels;
    return sum / bin->pixels;
}

double target_psnr(Context *ctx, const Target *target, const Image *relit) {
    enum { MOST_PIXELS = 1 << 16 };
    const size_t marked = pixel_count(relit->size) - count_marks(&target->bins, MARK_UNUSED),
                 every = divide_up(marked, MOST_PIXELS);
    const Size size = {1, (uint32_t)min_size(marked / every, MOST_PIXELS)};
    SCOPED_MEMORY float *values = allocate(ctx, 2 * (size_t)size.height + 1, sizeof(float[3]));
    if (!values)
        return NAN;
    const Image found = {size, 3, values}, wanted = {size, 3, values + 3 * (size_t)size.height};
    for (size_t i = 0, seen = 0, k = 0; k < size.height; i++)
        if (target->bins.marks[i] != MARK_UNUSED && ++seen == every) {
            store3(image_pixel(&found, k), clipped_alike(target, relit, i));
            store3(image_pixel(&wanted, k++), wanted_at(target, i));
            seen = 0;
        }
    lumat_comparison comparison;
    return image_compare(ctx, &found, &wanted, false, &comparison) ? comparison.psnr : NAN;
}
