#include "acquire/codes/gray_code.h"

#include "acquire/bounce/blur.h"

enum { SINKHORN_ROUNDS = 30, WIDEST_REACH = 12, MOST_TAPS = 4 * WIDEST_REACH * WIDEST_REACH };

/* The true density of camera pixels changes slowly, so it is averaged over this many pixels. */
static const float DENSITY_WIDTH = 10, DIP_WIDTH = 6;

/* In pixels: neighbouring tents overlap by OVERLAP, and always close a gap up to SMALL_GAP. */
static const float OVERLAP = 0.6f, SMALL_GAP = 3;
static const float MOST_GAIN = 3, MOST_CORRECTION = 4;

/* A projector pixel, with the number and the largest radius of the footprints centred on it. */
typedef struct {
    float count;
    Vec2 reach;
    bool is_vague; /* Some code was not read to the last bit. */
} Site;

/* The distance to the next site in one direction, or `most`. */
static float gap_from(const Site *sites, Size size, uint32_t site, int across, int down,
                      float most) {
    uint32_t x = site % size.width, y = site / size.width;
    for (int distance = 1; (float)distance < most; distance++) {
        x += (uint32_t)across, y += (uint32_t)down;
        if (x >= size.width || y >= size.height || sites[y * size.width + x].count > 0)
            return (float)distance;
    }
    return most;
}

/* Sure codes are spread only to even out their numbers, which here are even already. */
static bool is_exact(const Site *sites, Size size, uint32_t site) {
    for (uint32_t k = 0; k < 25; k++) {
        const uint32_t x = site % size.width + k % 5 - 2, y = site / size.width + k / 5 - 2;
        const Site *other = &sites[x < size.width && y < size.height ? y * size.width + x : site];
        if (other->count > 0 && (other->is_vague || other->count != sites[site].count))
            return false;
    }
    return true;
}

/* The tent's radius along one axis: enough to close the gaps that the site's footprints span.
 * A wider gap on just one side is a silhouette, and stays sharp. */
static float needed_reach(const Site *sites, Size size, uint32_t site, int axis) {
    const float most = 0.5f + clamp_f(axis == X ? sites[site].reach.x : sites[site].reach.y,
                                      SMALL_GAP, WIDEST_REACH - 2);
    const float before = gap_from(sites, size, site, -(axis == X), -(axis == Y), most),
                after = gap_from(sites, size, site, axis == X, axis == Y, most);
    const float gap = max_f(before, after) < most ? max_f(before, after) : min_f(before, after);
    return gap == 1 && is_exact(sites, size, site) ? 1 : gap + OVERLAP;
}

/* The site's tent filter, in each entry's first channel. Returns how many entries it has. */
static size_t tent_at(const Site *sites, Size size, uint32_t site, Entry taps[MOST_TAPS]) {
    if (sites[site].count == 0)
        return 0;
    const Vec2 reach = {needed_reach(sites, size, site, X), needed_reach(sites, size, site, Y)};
    const int x = (int)(site % size.width), y = (int)(site / size.width),
              across = (int)ceilf(reach.x) - 1, down = (int)ceilf(reach.y) - 1;
    size_t count = 0;
    for (int v = clamp_i(y - down, 0, y); v <= clamp_i(y + down, y, (int)size.height - 1); v++)
        for (int u = clamp_i(x - across, 0, x); u <= clamp_i(x + across, x, (int)size.width - 1);
             u++) {
            const float weight = (reach.x - (float)abs(u - x)) * (reach.y - (float)abs(v - y));
            taps[count++] = (Entry){(uint32_t)v * size.width + (uint32_t)u, {weight}};
        }
    return count;
}

/* Each row is a tent, weighted by its pixels' gains and normalised, times their corrections. */
static void set_rows(const Site *sites, Size size, const Rgb *gains, const float *corrections,
                     Matrix *K) {
    for (uint32_t site = 0; site < K->rows; site++) {
        Entry taps[MOST_TAPS];
        const size_t count = tent_at(sites, size, site, taps);
        float total = 0;
        for (size_t k = 0; k < count; k++)
            total += taps[k].rgb[0] *= gains[taps[k].column][0];
        for (size_t k = 0; k < count; k++)
            store3(taps[k].rgb, splat3(taps[k].rgb[0] / total *
                                       (corrections ? corrections[taps[k].column] : 1)));
        matrix_set_row(K, site, taps, count);
    }
}

/* Each pixel's density of splats over its gain, if K's tents were weighted by the gains. */
static bool find_densities(Context *ctx, const Site *sites, const Matrix *K, const Rgb *gains,
                           Rgb *scratch, Rgb *densities) {
    memset(scratch, 0, K->rows * sizeof(Rgb));
    memset(densities, 0, K->rows * sizeof(Rgb));
    if (!matrix_multiply_add(ctx, K, false, gains, scratch))
        return false;
    for (size_t i = 0; i < K->rows; i++)
        scratch[i] = splat3(sites[i].count > 0 ? sites[i].count / scratch[i][0] : 0);
    return matrix_multiply_add(ctx, K, true, scratch, densities);
}

/* Replaces each density n by the density around it: the blur of n^2 over the blur of n, which empty
 * areas do not pull down. */
static bool surrounding_density(Context *ctx, Rgb *density, Size size, float width) {
    for (size_t i = 0; i < pixel_count(size); i++)
        density[i][1] = square(density[i][0]);
    if (!blur(ctx, density, size, width, NULL))
        return false;
    for (size_t i = 0; i < pixel_count(size); i++)
        density[i] = splat3(density[i][1] / density[i][0]);
    return true;
}

/* Each pixel takes the largest value within `radius` along one axis, channel by channel. */
static void dilate(const Rgb *from, Size size, int axis, int radius, Rgb *to) {
    const int extent = (int)(axis == X ? size.width : size.height);
    const ptrdiff_t stride = axis == X ? 1 : size.width;
    for (size_t i = 0; i < pixel_count(size); i++) {
        const int place = (int)(axis == X ? i % size.width : i / size.width);
        Rgb most = from[i];
        for (int k = -clamp_i(radius, 0, place); k <= clamp_i(radius, 0, extent - 1 - place); k++)
            most = max3(most, from[(ptrdiff_t)i + k * stride]);
        to[i] = most;
    }
}

/* Clamps `wanted` between the density's morphological opening and closing. Those differ across
 * ripples and dips, but not across the step where one surface ends. Overwrites `density`. */
static void keep_steps(Rgb *density, Size size, int radius, Rgb *scratch, Rgb *wanted) {
    for (size_t i = 0; i < pixel_count(size); i++)
        density[i] = (Rgb){-density[i][0], density[i][0], density[i][0]};
    for (int pass = 0; pass < 2; pass++) {
        dilate(density, size, X, radius, scratch);
        dilate(scratch, size, Y, radius, density);
        for (size_t i = 0; pass == 0 && i < pixel_count(size); i++)
            density[i] = -density[i];
    }
    for (size_t i = 0; i < pixel_count(size); i++)
        wanted[i][0] = clamp_f(wanted[i][0], density[i][0], -density[i][1]);
}

/* Sinkhorn scaling finds gains that make the density even, and keeps each tent's energy. Dips
 * that are too deep for that get a correction factor, which keeps only the total. */
static bool even_out(Context *ctx, const Site *sites, Size size, float scale, const Matrix *K,
                     Rgb *gains, float *corrections) {
    const size_t pixels = pixel_count(size);
    SCOPED_MEMORY Rgb *scratch = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY Rgb *densities = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY Rgb *wanted = allocate(ctx, pixels, sizeof(Rgb));
    if (!scratch || !densities || !wanted ||
        !find_densities(ctx, sites, K, gains, scratch, wanted) ||
        !surrounding_density(ctx, wanted, size, DENSITY_WIDTH * scale))
        return false;
    for (int round = 0; round <= SINKHORN_ROUNDS; round++) {
        if (!find_densities(ctx, sites, K, gains, scratch, densities))
            return false;
        for (size_t i = 0; round < SINKHORN_ROUNDS && i < pixels; i++)
            gains[i] = splat3(clamp_f(wanted[i][0] / densities[i][0], 1 / MOST_GAIN, MOST_GAIN));
    }

    for (size_t i = 0; i < pixels; i++)
        wanted[i] = densities[i] *= gains[i];
    if (!surrounding_density(ctx, wanted, size, DIP_WIDTH * scale))
        return false;
    SCOPED_MEMORY Rgb *bounds = allocate(ctx, pixels, sizeof(Rgb));
    if (!bounds)
        return false;
    memcpy(bounds, densities, pixels * sizeof(Rgb));
    keep_steps(bounds, size, (int)(DIP_WIDTH * scale), scratch, wanted);
    double before = 0, after = 0;
    for (size_t i = 0; i < pixels; i++) {
        corrections[i] = clamp_f(wanted[i][0] / densities[i][0], 0, MOST_CORRECTION);
        before += densities[i][0];
        after += densities[i][0] * corrections[i];
    }
    for (size_t i = 0; i < pixels; i++)
        corrections[i] *= (float)(before / after);
    return true;
}

bool footprint_matrix(Context *ctx, const Footprint *footprints, size_t count, float scale,
                      Size projector, Matrix *K) {
    const uint32_t pixels = (uint32_t)pixel_count(projector);
    SCOPED_MEMORY Site *sites = allocate(ctx, pixels, sizeof(Site));
    SCOPED_MEMORY Rgb *gains = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY float *corrections = allocate(ctx, pixels, sizeof(float));
    if (!sites || !gains || !corrections)
        return false;
    for (const Footprint *footprint = footprints; footprint < footprints + count; footprint++) {
        Site *site = &sites[footprint->site];
        *site = (Site){
            site->count + 1,
            {max_f(site->reach.x, footprint->reach.x), max_f(site->reach.y, footprint->reach.y)},
            site->is_vague || !footprint->is_sure};
    }
    size_t entries = 0;
    for (uint32_t site = 0; site < pixels; site++) {
        Entry taps[MOST_TAPS];
        entries += tent_at(sites, projector, site, taps);
        gains[site] = WHITE;
    }
    if (!matrix_new_sparse(ctx, pixels, pixels, entries, K))
        return false;
    set_rows(sites, projector, gains, NULL, K);
    if (!even_out(ctx, sites, projector, scale, K, gains, corrections))
        return false;
    set_rows(sites, projector, gains, corrections, K);
    return true;
}
