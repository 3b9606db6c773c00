#include "acquire/multiplex/locate.h"

#include "image/compare.h"

/* In standard deviations of the noise, of a smoothed value or of a plain one. */
static const float FLANK = 2, PEAK = 4.5f, SHARP_PEAK = 5, FAINT = 0.5f;

/* A dip between two peaks that keeps this much of the lower one. */
static const float SHALLOW = 0.7f;

/* Smoothing by 1 2 1 along both axes leaves this much of the noise. */
static const float SMOOTH_NOISE = 0.375f;

static int beside(int shift, int across, int down) {
    return (shift / TILE + down + TILE) % TILE * TILE + (shift + across + TILE) % TILE;
}

static void filter(const Rgb *from, float side, float centre, Rgb *to) {
    Rgb rows[TILE_PIXELS];
    for (int y = 0; y < TILE_PIXELS; y += TILE)
        for (int x = 0; x < TILE; x++)
            rows[y + x] = centre * from[y + x] + side * (from[y + (x ? x - 1 : TILE - 1)] +
                                                         from[y + (x < TILE - 1 ? x + 1 : 0)]);
    for (int k = 0; k < TILE_PIXELS; k++)
        to[k] = centre * rows[k] + side * (rows[k < TILE ? k + TILE_PIXELS - TILE : k - TILE] +
                                           rows[k < TILE_PIXELS - TILE ? k + TILE : k % TILE]);
}

/* Second differences along both axes see noise, and little of a lobe. */
static float noise_of(const Rgb *shifts) {
    Rgb rough[TILE_PIXELS];
    float sizes[TILE_PIXELS];
    filter(shifts, -1 / sqrtf(6), 2 / sqrtf(6), rough);
    for (int k = 0; k < TILE_PIXELS; k++)
        sizes[k] = fabsf(sum3(rough[k])) / 3;
    return percentile(sizes, TILE_PIXELS, 0.4) / 0.55f;
}

typedef struct {
    Rgb light[TILE_PIXELS], smooth[TILE_PIXELS];
    float height[TILE_PIXELS]; /* The smoothed brightness. */
    float relief[TILE_PIXELS]; /* What separates the lobes. */
    bool is_raised[TILE_PIXELS];
    float noise;
    bool is_sharp;
} Tile;

/* Bounced light is the same at every shift. It is the mean of those that do not stand out. */
static void take_out_floor(Tile *tile) {
    float level = INFINITY;
    for (int k = 0; k < TILE_PIXELS; k++)
        level = min_f(tile->height[k], level);
    level += 1.5f * SMOOTH_NOISE * tile->noise;
    Rgb floor = BLACK;
    for (int round = 0; round < 3; round++) {
        Rgb sum = BLACK;
        float count = 0;
        for (int k = 0; k < TILE_PIXELS; k++) {
            tile->is_raised[k] = tile->height[k] > level + FLANK * SMOOTH_NOISE * tile->noise;
            if (!tile->is_raised[k])
                sum += tile->smooth[k], count++;
        }
        floor = sum / max_f(count, 1);
        level = sum3(floor) / 3;
    }
    for (int k = 0; k < TILE_PIXELS; k++)
        tile->light[k] -= floor, tile->smooth[k] -= floor, tile->height[k] -= level;
}

/* A lobe is sharp if smoothing takes this share of its energy. Less takes noise for detail. */
static const float LEAST_ROUGHNESS = 0.01f;

/* How much of a sharp lobe is kept unsmoothed. All of it would split a lobe at each noisy dip. */
static const float SHARP_SHARE = 0.8f;

/* Sharp lobes can be told apart when they are closer than smoothing would allow. */
static void find_relief(Tile *tile) {
    float rough = 0, all = 0, noise = 0;
    for (int k = 0; k < TILE_PIXELS; k++)
        if (tile->is_raised[k]) {
            rough += square(sum3(tile->light[k] - tile->smooth[k]) / 3);
            all += square(sum3(tile->light[k]) / 3);
            noise += square(tile->noise);
        }
    tile->is_sharp = rough > noise && rough > LEAST_ROUGHNESS * all;
    for (int k = 0; k < TILE_PIXELS; k++)
        tile->relief[k] =
            sum3(lerp(tile->smooth[k], tile->light[k], tile->is_sharp ? SHARP_SHARE : 0));
}

static int uphill(const Tile *tile, int shift) {
    int best = shift;
    for (int k = 0; k < 9; k++) {
        const int other = beside(shift, k % 3 - 1, k / 3 - 1);
        if (tile->relief[other] > tile->relief[best] ||
            (tile->relief[other] == tile->relief[best] && other < best))
            best = other;
    }
    return best;
}

/* A watershed: each raised shift belongs to the peak that it climbs to. Peaks with only a shallow
 * dip between them are one. The rest have themselves as their peaks. */
static void find_peaks(const Tile *tile, int peaks[TILE_PIXELS]) {
    for (int k = 0; k < TILE_PIXELS; k++)
        peaks[k] = tile->is_raised[k] ? uphill(tile, k) : k;
    for (int k = 0; k < TILE_PIXELS; k++)
        while (peaks[peaks[k]] != peaks[k])
            peaks[k] = peaks[peaks[k]];
    for (int k = 0; !tile->is_sharp && k < 2 * TILE_PIXELS; k++) {
        const int here = k / 2, there = beside(here, k % 2, 1 - k % 2), a = peaks[here],
                  b = peaks[there];
        if (a == b || !tile->is_raised[here] || !tile->is_raised[there])
            continue;
        const int low = tile->relief[a] < tile->relief[b] ? a : b;
        if (min_f(tile->relief[here], tile->relief[there]) < SHALLOW * tile->relief[low])
            continue;
        for (int other = 0; other < TILE_PIXELS; other++)
            peaks[other] = peaks[other] == low ? a + b - low : peaks[other];
    }
}

/* The mean place of a profile that wraps round. */
static float circular_mean(const float profile[TILE]) {
    float cosine = 0, sine = 0;
    for (int k = 0; k < TILE; k++) {
        if (!(profile[k] > 0))
            continue;
        cosine += profile[k] * cosf(2 * PI * (float)k / TILE);
        sine += profile[k] * sinf(2 * PI * (float)k / TILE);
    }
    return atan2f(sine, cosine) * TILE / (2 * PI);
}

static int8_t offset_of(int place, int centre) {
    return (int8_t)((place - centre + TILE + REACH) % TILE - REACH);
}

static void gather_lobe(const Tile *tile, const int *peaks, int peak, Lobe *lobe) {
    bool is_in[TILE_PIXELS];
    float profiles[2][TILE] = {0};
    for (int k = 0; k < TILE_PIXELS; k++) {
        const float light = sum3(tile->light[k]) / 3;
        is_in[k] = tile->is_raised[k] && peaks[k] == peak && fabsf(light) > FAINT * tile->noise;
        profiles[X][k % TILE] += is_in[k] ? light : 0;
        profiles[Y][k / TILE] += is_in[k] ? light : 0;
    }
    for (int axis = X; axis <= Y; axis++)
        lobe->centre[axis] = ((int)lroundf(circular_mean(profiles[axis])) + TILE) % TILE;
    lobe->count = 0;
    for (int k = 0; k < TILE_PIXELS; k++)
        if (is_in[k])
            lobe->taps[lobe->count++] =
                (Tap){{offset_of(k % TILE, lobe->centre[X]), offset_of(k / TILE, lobe->centre[Y])},
                      tile->light[k]};
}

size_t find_lobes(const Rgb shifts[TILE_PIXELS], float least_noise, Lobe lobes[MOST_LOBES]) {
    Tile tile = {.noise = max_f(noise_of(shifts), least_noise)};
    memcpy(tile.light, shifts, sizeof tile.light);
    filter(shifts, 0.25f, 0.5f, tile.smooth);
    for (int k = 0; k < TILE_PIXELS; k++)
        tile.height[k] = sum3(tile.smooth[k]) / 3;
    take_out_floor(&tile);
    find_relief(&tile);

    int peaks[TILE_PIXELS];
    float totals[TILE_PIXELS] = {0};
    find_peaks(&tile, peaks);
    for (int k = 0; k < TILE_PIXELS; k++) {
        const int peak = peaks[k];
        if (tile.is_raised[k] && (tile.height[peak] > PEAK * SMOOTH_NOISE * tile.noise ||
                                  sum3(tile.light[peak]) / 3 > SHARP_PEAK * tile.noise))
            totals[peak] += sum3(tile.light[k]);
    }
    for (size_t count = 0; count < MOST_LOBES; count++) {
        int peak = 0;
        for (int k = 0; k < TILE_PIXELS; k++)
            peak = totals[k] > totals[peak] ? k : peak;
        if (!(totals[peak] > 0))
            return count;
        totals[peak] = 0;
        gather_lobe(&tile, peaks, peak, &lobes[count]);
    }
    return MOST_LOBES;
}
