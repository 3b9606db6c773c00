#include "image/panorama/brackets.h"

#include "image/compare.h"

enum { MOST_SAMPLES = 1 << 18, FEWEST_SAMPLES = 24, BANDS = 4 };

/* The bands of brightness in which two photographs are compared, as fractions of the brighter
 * one's highest value. Below them is noise, and above them clipping may have begun. */
static const float BAND_EDGES[BANDS + 1] = {0.04f, 0.1f, 0.2f, 0.35f, 0.6f};

/* Under this fraction of white, the darker photograph's codes are too coarse to compare. */
static const float TOO_DARK = 0.002f;

/* Two photographs that are next to each other in brightness. */
typedef struct {
    const Image *dark, *bright;
    size_t stride;
    float peak; /* Of the brighter. */
    float *scratch;
} Pair;

static float peak_of(const Image *photograph, size_t stride) {
    float peak = 0;
    for (size_t i = 0; i < pixel_count(photograph->size); i += stride)
        peak = max_f(largest(image_rgb(photograph, i)), peak);
    return peak;
}

/* NaN if the band has too few pixels. */
static float ratio_in_band(const Pair *pair, size_t band, float white) {
    size_t count = 0;
    for (size_t i = 0; i < pixel_count(pair->dark->size); i += pair->stride) {
        const Rgb dark = image_rgb(pair->dark, i), bright = image_rgb(pair->bright, i);
        const float level = largest(bright) / white;
        if (level >= BAND_EDGES[band] && level < BAND_EDGES[band + 1] &&
            sum3(dark) > 3 * TOO_DARK * white)
            pair->scratch[count++] = sum3(bright) / sum3(dark);
    }
    return count >= FEWEST_SAMPLES ? percentile(pair->scratch, count, 0.5) : NAN;
}

/* Of the sums of all that neither photograph clips. It serves a picture of a few pixels. */
static float ratio_of_sums(const Pair *pair, Bracket bright) {
    double sums[2] = {0};
    for (size_t i = 0; i < pixel_count(pair->dark->size); i += pair->stride)
        if (bracket_weight(bright, image_rgb(pair->bright, i)) == 1)
            sums[0] += sum3(image_rgb(pair->dark, i)), sums[1] += sum3(image_rgb(pair->bright, i));
    return sums[0] > 0 && sums[1] > 0 ? (float)(sums[1] / sums[0]) : NAN;
}

/* Where all the bands agree, the camera is linear and they are right. A tone curve gives each band
 * another ratio, and raises the true one to a modest power. Then the stated ratio stands, unless
 * the measured one is too far from it for that. */
static float exposure_ratio(const Pair *pair, Bracket dark, Bracket bright) {
    static const float UNKNOWN = 4, AGREEMENT = 1.03f, LEAST_POWER = 0.7f, MOST_POWER = 1.6f;
    float ratios[BANDS], least = INFINITY, most = 0;
    size_t count = 0;
    for (size_t band = 0; band < BANDS; band++) {
        const float ratio = ratio_in_band(pair, band, min_f(pair->peak, bright.clips_at));
        if (!isnan(ratio))
            ratios[count++] = ratio, least = min_f(ratio, least), most = max_f(ratio, most);
    }
    const float stated = bright.exposure / dark.exposure,
                measured = count > 0 ? percentile(ratios, count, 0.5) : NAN,
                power = logf(measured) / logf(stated);
    if (!(stated > 0 && stated < INFINITY)) {
        const float ratio = count >= 2 ? measured : ratio_of_sums(pair, bright);
        return isnan(ratio) ? UNKNOWN : ratio;
    }
    const bool is_linear = count >= 2 && most < AGREEMENT * least;
    return count == 0 || (!is_linear && power > LEAST_POWER && power < MOST_POWER) ? stated
                                                                                   : measured;
}

/* What the brighter photograph shows where the darker says that it should be far above its peak.
 * NaN if there are too few such pixels. */
static float clipping_level(const Pair *pair, float ratio) {
    size_t count = 0;
    for (size_t i = 0; i < pixel_count(pair->dark->size); i += pair->stride)
        if (ratio * largest(image_rgb(pair->dark, i)) > 1.5f * pair->peak)
            pair->scratch[count++] = largest(image_rgb(pair->bright, i));
    const float level = count >= FEWEST_SAMPLES / 3 ? percentile(pair->scratch, count, 0.5) : NAN;
    return level > pair->peak / 2 ? level : NAN;
}

/* From the darkest. */
static void sort_by_brightness(const Image *const *photographs, size_t count, size_t stride,
                               double *totals, size_t *order) {
    for (size_t k = 0; k < count; k++) {
        for (size_t i = 0; i < pixel_count(photographs[k]->size); i += stride)
            totals[k] += sum3(image_rgb(photographs[k], i));
        size_t place = k;
        for (; place > 0 && totals[order[place - 1]] > totals[k]; place--)
            order[place] = order[place - 1];
        order[place] = k;
    }
}

bool meter_brackets(Context *ctx, const Image *const *photographs, size_t count,
                    Bracket *brackets) {
    const size_t pixels = pixel_count(photographs[0]->size), stride = pixels / MOST_SAMPLES | 1;
    SCOPED_MEMORY float *scratch = allocate(ctx, pixels / stride + 1, sizeof(float));
    SCOPED_MEMORY float *exposures = allocate(ctx, count, sizeof(float));
    SCOPED_MEMORY double *totals = allocate(ctx, count, sizeof(double));
    SCOPED_MEMORY size_t *order = allocate(ctx, count, sizeof(size_t));
    if (!scratch || !exposures || !totals || !order)
        return false;
    sort_by_brightness(photographs, count, stride, totals, order);

    /* From the brightest down, so that each photograph can inherit where the camera clips. */
    float level = INFINITY;
    exposures[count - 1] = 1;
    for (size_t k = count - 1; k > 0; k--) {
        Bracket *bright = &brackets[order[k]];
        const Pair pair = {photographs[order[k - 1]], photographs[order[k]], stride,
                           peak_of(photographs[order[k]], stride), scratch};
        const float ratio = exposure_ratio(&pair, brackets[order[k - 1]], *bright),
                    own = clipping_level(&pair, ratio);
        exposures[k - 1] = exposures[k] / ratio;
        level = isnan(own) ? level : own;
        bright->clips_at = min_f(level, bright->clips_at);
    }
    brackets[order[0]].clips_at = min_f(level, brackets[order[0]].clips_at);
    const float middle = (exposures[(count - 1) / 2] + exposures[count / 2]) / 2;
    for (size_t k = 0; k < count; k++)
        brackets[order[k]].exposure = exposures[k] / middle;
    return true;
}

void merge_free(Merge *merge) {
    image_free(merge->sums);
    image_free(merge->shortest);
}

bool merge_add(Context *ctx, Merge *merge, Image **photograph, Bracket bracket) {
    SCOPED_IMAGE Image *photo = TAKE(*photograph);
    if (!merge->sums && !(merge->sums = image_new(ctx, photo->size, 4)))
        return false;
    for (size_t i = 0; i < pixel_count(photo->size); i++) {
        const float weight = bracket_weight(bracket, image_rgb(photo, i));
        image_add(merge->sums, i, weight * image_rgb(photo, i));
        image_pixel(merge->sums, i)[3] += weight * bracket.exposure;
    }
    if (!merge->shortest || bracket.exposure < merge->shortest_bracket.exposure) {
        image_free(merge->shortest);
        merge->shortest = TAKE(photo), merge->shortest_bracket = bracket;
    }
    return true;
}

Image *merge_finish(Merge *merge, uint8_t *clipped) {
    const Bracket shortest = merge->shortest_bracket;
    for (size_t i = 0; i < pixel_count(merge->sums->size); i++) {
        const float exposure = image_pixel(merge->sums, i)[3];
        const Rgb darkest = image_rgb(merge->shortest, i);
        clipped[i] |= largest(darkest) >= 0.99f * shortest.clips_at;
        store3(image_pixel(merge->shortest, i),
               exposure > 0 ? image_rgb(merge->sums, i) / exposure : darkest / shortest.exposure);
    }
    merge->shortest->clips_at = 0;
    return TAKE(merge->shortest);
}
