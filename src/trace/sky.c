#include "trace/sky.h"

#include "image/panorama.h"
#include "trace/distribution.h"
#include "trace/warp.h"

bool sky_new(Context *ctx, const Environment *environment, Sky *sky) {
    *sky = (Sky){.environment = *environment};
    const Image *panorama = environment->panorama;
    if (!panorama)
        return true;
    const Size size = panorama->size;
    sky->row_shares = allocate(ctx, size.height, sizeof(float));
    sky->texel_shares = allocate(ctx, pixel_count(size), sizeof(float));
    if (!sky->row_shares || !sky->texel_shares)
        return false;
    for (size_t i = 0; i < pixel_count(size); i++)
        sky->texel_shares[i] = sum3(panorama_texel(panorama, i) / 3);
    for (size_t row = 0; row < size.height; row++)
        sky->row_shares[row] =
            (float)(texel_solid_angle(size, row) *
                    accumulate_shares(sky->texel_shares + row * size.width, size.width));
    if (!(accumulate_shares(sky->row_shares, size.height) > 0))
        release_memory(&sky->row_shares);
    return true;
}

void sky_free(Sky *sky) {
    free(sky->row_shares);
    free(sky->texel_shares);
}

/* The heights of a row's top and bottom edges differ by this. */
static float row_depth(Size size, size_t row) {
    const float step = PI / (float)size.height;
    return 2 * sinf(((float)row + 0.5f) * step) * sinf(step / 2);
}

static SkyLight texel_light(const Sky *sky, size_t row, size_t column, float depth,
                            Vec3 direction) {
    const Image *panorama = sky->environment.panorama;
    const size_t start = row * panorama->size.width;
    const float chance =
        share_of(sky->row_shares, row) * share_of(sky->texel_shares + start, column);
    return (SkyLight){direction,
                      sky->environment.radiance * panorama_texel(panorama, start + column),
                      chance * (float)panorama->size.width / (2 * PI * depth)};
}

SkyLight sky_towards(const Sky *sky, Vec3 direction) {
    const Environment *environment = &sky->environment;
    if (!sky->row_shares)
        return (SkyLight){direction, environment->panorama ? BLACK : environment->radiance, 0};
    const Size size = environment->panorama->size;
    const size_t cell = panorama_cell(size, to_local(&environment->axes, direction)),
                 row = cell / size.width;
    return texel_light(sky, row, cell % size.width, row_depth(size, row), direction);
}

SkyLight sky_sample(const Sky *sky, Vec2 u) {
    const Size size = sky->environment.panorama->size;
    const size_t row = pick_by_share(sky->row_shares, size.height, &u.x);
    const size_t column = pick_by_share(sky->texel_shares + row * size.width, size.width, &u.y);

    const float depth = row_depth(size, row);
    const float y = cosf(PI * (float)row / (float)size.height) - depth * u.x,
                ring = safe_sqrt(1 - y * y);
    const Vec2 around = on_circle(((float)column + u.y) / (float)size.width);
    const Vec3 local = {ring * around.y, y, -ring * around.x};
    return texel_light(sky, row, column, depth, to_world(&sky->environment.axes, local));
}

Rgb sky_seen(const Sky *sky, Vec3 direction) {
    const Environment *environment = &sky->environment;
    if (!environment->panorama)
        return environment->radiance;
    return environment->radiance *
           panorama_smooth(environment->panorama, to_local(&environment->axes, direction));
}
