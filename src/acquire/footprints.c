#include "acquire/footprints.h"

#include "acquire/blur.h"

enum { WIDEST_REACH = 12, MOST_TAPS = 4 * WIDEST_REACH * WIDEST_REACH };

/* The true density of camera pixels changes slowly. It is averaged over this many reaches. */
static const float DENSITY_REACHES = 4, MOST_GAIN = 4;

typedef struct {
    float count;
    Vec2 reach; /* The sum over its footprints. */
} Site;

/* A tent that sums to 1, in each entry's first channel. Returns how many entries it has. */
static size_t tent_at(const Site *sites, Size size, uint32_t site, Entry taps[MOST_TAPS]) {
    const Site *own = &sites[site];
    if (own->count == 0)
        return 0;
    const Vec2 reach = {clamp_f(own->reach.x / own->count + 0.25f, 1, WIDEST_REACH),
                        clamp_f(own->reach.y / own->count + 0.25f, 1, WIDEST_REACH)};
    const int x = (int)(site % size.width), y = (int)(site / size.width),
              across = (int)ceilf(reach.x) - 1, down = (int)ceilf(reach.y) - 1;
    size_t count = 0;
    float total = 0;
    for (int v = clamp_i(y - down, 0, y); v <= clamp_i(y + down, y, (int)size.height - 1); v++)
        for (int u = clamp_i(x - across, 0, x); u <= clamp_i(x + across, x, (int)size.width - 1);
             u++) {
            const float weight = (reach.x - (float)abs(u - x)) * (reach.y - (float)abs(v - y));
            taps[count++] = (Entry){(uint32_t)v * size.width + (uint32_t)u, {weight}};
            total += weight;
        }
    for (size_t k = 0; k < count; k++)
        taps[k].rgb[0] /= total;
    return count;
}

/* Replaces each density n by the gain that brings it to the density around it. That is the blur of
 * n^2 over the blur of n, which empty areas do not pull down. The total stays the same. */
static bool density_to_gain(Context *ctx, float *density, Size size, float width) {
    const size_t pixels = pixel_count(size);
    SCOPED_MEMORY Vec3 *moments = allocate(ctx, pixels, sizeof(Vec3));
    if (!moments)
        return false;
    for (size_t i = 0; i < pixels; i++)
        moments[i] = (Vec3){density[i], square(density[i])};
    if (!blur(ctx, moments, size, width, NULL))
        return false;
    double before = 0, after = 0;
    for (size_t i = 0; i < pixels; i++) {
        const float n = density[i],
                    gain = n > 0 ? min_f(moments[i][1] / (moments[i][0] * n), MOST_GAIN) : 0;
        before += n;
        after += n * gain;
        density[i] = gain;
    }
    for (size_t i = 0; i < pixels; i++)
        density[i] *= (float)(before / after);
    return true;
}

bool footprint_matrix(Context *ctx, const Footprint *footprints, size_t count, Size projector,
                      Matrix *K) {
    const uint32_t pixels = (uint32_t)pixel_count(projector);
    SCOPED_MEMORY Site *sites = allocate(ctx, pixels, sizeof(Site));
    SCOPED_MEMORY float *gains = allocate(ctx, pixels, sizeof(float));
    if (!sites || !gains)
        return false;
    double reaches = 0;
    for (const Footprint *footprint = footprints; footprint < footprints + count; footprint++) {
        Site *site = &sites[footprint->site];
        *site = (Site){site->count + 1,
                       {site->reach.x + footprint->reach.x, site->reach.y + footprint->reach.y}};
        reaches += (footprint->reach.x + footprint->reach.y) / 2;
    }

    Entry taps[MOST_TAPS];
    size_t entries = 0;
    for (uint32_t site = 0; site < pixels; site++)
        for (size_t k = tent_at(sites, projector, site, taps); k-- > 0; entries++)
            gains[taps[k].column] += sites[site].count * taps[k].rgb[0];
    if (!density_to_gain(ctx, gains, projector,
                         DENSITY_REACHES * (float)(reaches / (double)count)) ||
        !matrix_new_sparse(ctx, pixels, pixels, entries, K))
        return false;

    for (uint32_t site = 0; site < pixels; site++) {
        const size_t length = tent_at(sites, projector, site, taps);
        for (size_t k = 0; k < length; k++)
            store3(taps[k].rgb, splat3(taps[k].rgb[0] * gains[taps[k].column]));
        matrix_set_row(K, site, taps, length);
    }
    return true;
}
