/* The unit of a stage's PSNR under each light: the 99th percentile of its picture. */
#include "transport/compress/audit.h"

/* A float's top bits sort it into a histogram with equal steps of the logarithm. */
enum { BIN_SHIFT = 19, BINS = 1 << (31 - BIN_SHIFT) };

void tile_under_light(Planes exact, size_t light, Plane picture) {
    const Kernels kernels = best_kernels();
    const Half *planes = exact.values;
    if (light < exact.count) {
        kernels.unpack(planes + light * TILE_VALUES, TILE_VALUES, exact.scales[light], picture);
        return;
    }
    memset(picture, 0, sizeof(Plane));
    for (size_t each = 0; each < exact.count; each++) {
        Plane one;
        kernels.unpack(planes + each * TILE_VALUES, TILE_VALUES, exact.scales[each], one);
        add_scaled(picture, 1, one, TILE_VALUES);
    }
}

/* If hardly any value is lit, the peak stands in. */
static uint32_t white_bin(const WhiteSource *source, const uint32_t counts[BINS]) {
    double lit = 0, bright = BRIGHT_SHARE * 3 * (double)pixel_count(source->size);
    for (size_t bin = 1; bin < BINS; bin++)
        lit += counts[bin];
    if (source->doubt > 1)
        bright = lit > bright / source->doubt ? fmin(bright * source->doubt, 0.9 * lit) : 0;
    else if (lit <= bright)
        bright = 0;
    uint32_t bin = BINS - 1;
    for (size_t above = counts[bin]; bin > 0 && (double)above <= bright;)
        above += counts[--bin];
    return bin;
}

typedef struct {
    const WhiteSource *source;
    float *normalisation;
} Search;

static bool find_white(Context *ctx, void *job, size_t step) {
    (void)ctx;
    const Search *search = job;
    const WhiteSource *source = search->source;
    const size_t light = source->lights - step; /* The longest step is the first. */
    uint32_t counts[BINS] = {0};
    for (size_t k = 0; k < source->count; k++) {
        if (light < source->lights && source->tiles[k].scales[light] == 0)
            continue;
        Plane picture;
        tile_under_light(source->tiles[k], light, picture);
        for (size_t i = 0; i < TILE_VALUES; i++)
            counts[float_bits(fabsf(picture[i])) >> BIN_SHIFT]++;
    }
    const uint32_t bits = white_bin(source, counts) << BIN_SHIFT;
    float white;
    memcpy(&white, &bits, sizeof white);
    search->normalisation[light] = max_f(white, 1e-30f);
    return true;
}

bool find_normalisation(Context *ctx, const WhiteSource *source, float *normalisation) {
    return parallel_for(ctx, NO_PROGRESS, source->lights + 1, find_white,
                        &(Search){source, normalisation});
}
