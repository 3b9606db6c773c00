#include "light/envmap.h"

#include "image/panorama.h"

#include "bsdf/warp.h"

bool sky_new(Context *ctx, const Environment *environment, Sky *sky) {
    *sky = (Sky){.environment = *environment};
    const Image *panorama = environment->panorama;
    if (!panorama)
        return true;
    const Size size = panorama->size;
    sky->row_shares = allocate(ctx, size.height, sizeof(float));
    sky->texel_shares = allocate(ctx, pixel_count(size), sizeof(float));
    sky->rows = allocate(ctx, size.height, sizeof(SkyRow));
    if (!sky->row_shares || !sky->texel_shares || !sky->rows)
        return false;
    /* Bounces find the even part of the light anyway, so these samples go to what stands above it
     * (Karlik et al. 2019). That about halves the variance. */
    const float mean = (float)(panorama_energy(panorama) / (3 * 4 * M_PI));
    for (size_t i = 0; i < pixel_count(size); i++) {
        const float L = sum3(panorama_texel(panorama, i) / 3);
        sky->texel_shares[i] = max_f(L - mean, L / 20);
    }
    for (size_t row = 0; row < size.height; row++) {
        float *shares = sky->texel_shares + row * size.width;
        const double solid_angle = texel_solid_angle(size, row);
        sky->row_shares[row] = (float)(solid_angle * accumulate_shares(shares, size.width));
        sky->rows[row].top = (float)cos(M_PI * (double)row / size.height);
        sky->rows[row].depth = (float)(solid_angle * size.width / (2 * M_PI));
        guide_shares(shares, size.width, &sky->rows[row].guide);
    }
    if (accumulate_shares(sky->row_shares, size.height) > 0)
        guide_shares(sky->row_shares, size.height, &sky->row_guide);
    else
        release_memory(&sky->row_shares);
    return true;
}

void sky_free(Sky *sky) {
    free(sky->row_shares);
    free(sky->texel_shares);
    free(sky->rows);
}

static SkyLight texel_light(const Sky *sky, size_t row, size_t column, Vec3 direction) {
    const Image *panorama = sky->environment.panorama;
    const size_t start = row * panorama->size.width;
    const float chance =
        share_of(sky->row_shares, row) * share_of(sky->texel_shares + start, column);
    return (SkyLight){direction,
                      sky->environment.radiance * panorama_texel(panorama, start + column),
                      chance * (float)panorama->size.width / (2 * PI * sky->rows[row].depth)};
}

SkyLight sky_towards(const Sky *sky, Vec3 direction) {
    const Environment *environment = &sky->environment;
    if (!sky->row_shares)
        return (SkyLight){direction, environment->panorama ? BLACK : environment->radiance, 0};
    const Size size = environment->panorama->size;
    const size_t cell = panorama_cell(size, to_local(&environment->axes, direction)),
                 row = cell / size.width;
    return texel_light(sky, row, cell % size.width, direction);
}

SkyLight sky_sample(const Sky *sky, Vec2 u) {
    const Size size = sky->environment.panorama->size;
    const size_t row = pick_guided(sky->row_shares, &sky->row_guide, &u.x);
    const size_t column =
        pick_guided(sky->texel_shares + row * size.width, &sky->rows[row].guide, &u.y);
    const float y = sky->rows[row].top - sky->rows[row].depth * u.x, ring = safe_sqrt(1 - y * y);
    const Vec2 around = on_circle(((float)column + u.y) / (float)size.width);
    const Vec3 local = {ring * around.y, y, -ring * around.x};
    return texel_light(sky, row, column, to_world(&sky->environment.axes, local));
}

Rgb sky_seen(const Sky *sky, Vec3 direction) {
    const Environment *environment = &sky->environment;
    if (!environment->panorama)
        return environment->radiance;
    return environment->radiance *
           panorama_smooth(environment->panorama, to_local(&environment->axes, direction));
}
