/* envmap: a lat-long panorama, infinitely far.
 *     filename
 *     scale      1
 *     to_world   a turn
 * Its texels are cells of constant radiance, as they are for a dome's weights. Where it is looked
 * at, directly or in a mirror, they are interpolated.
 *
 * A lighting's set may give each texel a place: a normal and a nearness. Then only sampling finds
 * its light, but for what is looked at. */
#include "image/panorama/panorama.h"
#include "trace/bsdf/warp.h"
#include "trace/light/distribution.h"
#include "trace/light/emitter.h"
#include "trace/light/read.h"

/* The arrays follow it in memory. */
typedef struct {
    Frame axes;
    float mean, per_total;
    float *heights; /* The y of each row's upper edge, and then -1. */
    float *row_cdf, *row_guide, *texel_cdfs, *texel_guides;
} Envmap;

static bool read(Loader *loader, const Element *plugin, Shape *shape, Emitter *emitter) {
    (void)shape;
    emitter->to_world = read_environment_turn(loader, plugin);
    emitter->colour = splat3((float)get_bounded(loader, plugin, "scale", 1, 0, 1e30));
    get_boolean(loader, plugin, "mis_compensation", false); /* It changes only Mitsuba's noise. */
    SCOPED_MEMORY char *path = finish_with_file(loader, plugin);
    if (!path)
        return false;
    emitter->image = scene_add_image(loader->ctx, loader->scene, latlong_read(loader->ctx, path));
    return succeeded(loader, plugin, emitter->image != NULL);
}

INLINE Spectrum texels(const Image *panorama, Int column, Int row) {
    const Float4 texel = gather4(
        panorama->pixels, ((UInt)row * panorama->size.width + (UInt)column) * panorama->channels);
    return (Spectrum){at_least(texel.x, 0), at_least(texel.y, 0), at_least(texel.z, 0)};
}

/* Of a dim texel's radiance. With less, the few samples that go there would be too bright. */
static const float LEAST_IMPORTANCE = 0.05f;

/* A BSDF's samples find the even part of the light anyway, so these go to what stands above it
 * (Karlik et al. 2019). That about halves the variance. */
INLINE Float importance(const Envmap *map, Spectrum texel) {
    const Float L = v_sum(v_scale(texel, splat(1.f / 3)));
    return lanes_max(L - map->mean, L * LEAST_IMPORTANCE);
}

static Envmap *envmap_new(Context *ctx, Size size) {
    const size_t edges = size.height + 1, cdfs = (size_t)size.height * (size.width + 1);
    const size_t floats = 2 * edges + cdfs + edges * GUIDE_SIZE;
    Envmap *map = allocate(ctx, sizeof(Envmap) + floats * sizeof(float), 1);
    if (!map)
        return NULL;
    map->heights = (float *)(map + 1);
    map->row_cdf = map->heights + edges;
    map->row_guide = map->row_cdf + edges;
    map->texel_cdfs = map->row_guide + GUIDE_SIZE;
    map->texel_guides = map->texel_cdfs + cdfs;
    return map;
}

static bool prepare(Context *ctx, const World *world, Light *light) {
    (void)world;
    const Image *panorama = light->emitter.image;
    const Size size = panorama->size;
    Envmap *map = light->data = envmap_new(ctx, size);
    if (!map)
        return false;
    const double energy = panorama_energy(panorama);
    map->axes = transform_axes(&light->emitter.to_world);
    map->mean = (float)(energy / (3 * 4 * M_PI));
    for (size_t row = 0; row < size.height; row++) {
        float *cdf = map->texel_cdfs + row * (size.width + 1);
        for (uint32_t x = 0; x < size.width; x += LANES) {
            const Mask inside = first_lanes(size.width - x);
            const Float weights = importance(
                map, texels(panorama, inside & (Int)(x + lane_numbers()), NO_LANES + (int32_t)row));
            FOR_LANES (k, inside)
                cdf[1 + x + k] = weights[k];
        }
        map->row_cdf[row + 1] = (float)(texel_solid_angle(size, row) * make_cdf(cdf, size.width));
        map->heights[row] = (float)cos(M_PI * (double)row / size.height);
        make_guide(cdf, size.width, map->texel_guides + row * GUIDE_SIZE);
    }
    map->heights[size.height] = -1;
    const double total = make_cdf(map->row_cdf, size.height);
    make_guide(map->row_cdf, size.height, map->row_guide);
    map->per_total = total > 1e-37 ? (float)(1 / total) : 0;
    light->power = map->per_total > 0 ? (float)fmin(energy * light->emitter.colour[0], 1e38) : 0;
    return true;
}

static LightSample sample(const World *world, const Light *light, const Vector *lit,
                          const Point2 *numbers) {
    const Envmap *map = light->data;
    const Size size = light->emitter.image->size;
    Point2 u = *numbers;
    const Int row = pick_guided(map->row_cdf, map->row_guide, NO_LANES, size.height, &u.x);
    const Int column = pick_guided(map->texel_cdfs, map->texel_guides, row, size.width, &u.y);
    const Float4 edges = gather4(map->heights, (UInt)row);
    const Float y = edges.x + (edges.y - edges.x) * u.x, ring = sqrt_or_zero(1 - y * y);
    const Point2 around = on_circle((to_float(column) + u.y) / (float)size.width);
    const Basis axes = basis_splat(&map->axes);

    const Spectrum texel = texels(light->emitter.image, column, row);
    const Float pdf = importance(map, texel) * map->per_total;
    LightSample chosen = {v_to_world(&axes, (Vector){ring * around.y, y, -ring * around.x}), *lit,
                          v_scale(texel, light->emitter.colour[0] / pdf), pdf, ALL_LANES};
    if (light->emitter.places) {
        const Float4 place =
            gather4(light->emitter.places->pixels, 4 * ((UInt)row * size.width + (UInt)column));
        bring_near(world, *lit, v_to_world(&axes, v_of(place)), place.w, &chosen);
        chosen.pdf = splat(INFINITY);
    }
    return chosen;
}

static Point2 latlong_positions(Vector d) {
    float x[LANES], y[LANES], z[LANES], u[LANES], v[LANES];
    store_floats(x, d.x), store_floats(y, d.y), store_floats(z, d.z);
#pragma omp simd
    for (int k = 0; k < LANES; k++) {
        const Vec2 uv = latlong_of(x[k], y[k], z[k]);
        u[k] = uv.x, v[k] = uv.y;
    }
    return (Point2){lanes_clamp(load_floats(u), 0, BELOW_ONE),
                    lanes_clamp(load_floats(v), 0, BELOW_ONE)};
}

/* Columns wrap round, and rows stop at the poles. */
INLINE Spectrum interpolated(const Image *panorama, Point2 uv) {
    const int32_t width = (int32_t)panorama->size.width, height = (int32_t)panorama->size.height;
    const Float x = uv.x * (float)width + 0.5f;
    const Float y = lanes_clamp(uv.y * (float)height - 0.5f, 0, (float)(height - 1));
    const Int column = to_int(x), top = to_int(y), bottom = top - (top + 1 < height);
    const Int left = column - 1 + (width & (column == 0)), right = column & (column < width);
    const Float across = x - to_float(column);
    return v_lerp(v_lerp(texels(panorama, left, top), texels(panorama, right, top), across),
                  v_lerp(texels(panorama, left, bottom), texels(panorama, right, bottom), across),
                  y - to_float(top));
}

static LightValue escaped(const Light *light, const Vector *direction, Mask looked_at) {
    const Envmap *map = light->data;
    const Image *panorama = light->emitter.image;
    const Basis axes = basis_splat(&map->axes);
    const Point2 uv = latlong_positions(v_to_local(&axes, *direction));
    const Spectrum texel = texels(panorama, to_int(uv.x * (float)panorama->size.width),
                                  to_int(uv.y * (float)panorama->size.height));
    const Spectrum L =
        any(looked_at) ? v_where(looked_at, interpolated(panorama, uv), texel) : texel;
    const Mask is_met = light->emitter.places ? looked_at : ALL_LANES;
    return (LightValue){v_scale(L, only(is_met, splat(light->emitter.colour[0]))),
                        importance(map, texel) * map->per_total};
}

const EmitterModel PER_ISA(ENVMAP_EMITTER) = {{"envmap"}, true,   read,
                                              prepare,    sample, .escaped = escaped};
