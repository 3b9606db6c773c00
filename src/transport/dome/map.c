/* The picture behind `weights --map`. */
#include "base/jobs/parallel.h"
#include "image/panorama/panorama.h"
#include "transport/dome/dome.h"

enum { MAP_WIDTH = 2048, MAP_HEIGHT = 1024 };

typedef struct {
    const Dome *dome;
    const Image *panorama;
    const float *weights;
    Frame turn;
    float gain;
    Image *picture;
} Map;

static Rgb tone_map(Rgb radiance) { return radiance / (1 + largest(radiance)); }

/* How much of a pixel lies inside a border that is `depth` radians away. */
static float coverage(float depth) { return clamp_f(0.5f + depth * (MAP_HEIGHT / PI), 0, 1); }

static Rgb draw_triangle(const Map *map, int32_t triangle, Vec3 d, Rgb colour) {
    const float pixel = PI / MAP_HEIGHT;
    const Facet *facet = &map->dome->facets[triangle];
    const Vec3 coordinates = facet_coordinates(facet, d);
    for (int k = 0; k < 3; k++) {
        const float to_edge =
            coordinates[k] / length((Vec3){facet->from_x[k], facet->from_y[k], facet->from_z[k]});
        colour = lerp(colour, WHITE, 0.4f * coverage(0.5f * pixel - to_edge));
    }
    for (size_t k = 0; k < 3; k++) {
        const size_t light = map->dome->triangles[3 * (size_t)triangle + k];
        const float radius = 0.22f * sqrtf((float)map->dome->solid_angles[light]);
        const float depth = radius - length(d - dome_direction(map->dome, light));
        colour = lerp(colour, BLACK, coverage(depth + 1.5f * pixel));
        colour =
            lerp(colour, tone_map(map->gain * load3(map->weights + 3 * light)), coverage(depth));
    }
    return colour;
}

static bool draw_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Map *map = job;
    int32_t triangle = 0;
    for (size_t x = 0; x < MAP_WIDTH; x++) {
        const Vec3 d = latlong_direction(
            (Vec2){((float)x + 0.5f) / MAP_WIDTH, ((float)y + 0.5f) / MAP_HEIGHT});
        /* The panorama is dimmed, so that the lights stand out. */
        Rgb colour =
            0.5f * tone_map(map->gain * panorama_smooth(map->panorama, to_local(&map->turn, d)));
        Vec3 hats;
        if (dome_locate(map->dome, d, &triangle, &hats))
            colour = draw_triangle(map, triangle, d, colour);
        store3(image_pixel(map->picture, y * MAP_WIDTH + x), colour);
    }
    return true;
}

Image *dome_map(Context *ctx, const Dome *dome, const Image *panorama, float rotate) {
    SCOPED_MEMORY float *weights = allocate(ctx, dome->lights, 3 * sizeof(float));
    SCOPED_IMAGE Image *picture = image_new(ctx, (Size){MAP_WIDTH, MAP_HEIGHT}, 3);
    if (!weights || !picture || !dome_weights(ctx, dome, panorama, rotate, weights))
        return NULL;
    float mean = 0;
    for (size_t light = 0; light < dome->lights; light++)
        mean += luminance(load3(weights + 3 * light)) / (float)dome->lights;
    Map map = {dome, panorama, weights, frame_turned(rotate), mean > 0 ? 1 / mean : 1, picture};
    return parallel_for(ctx, NO_PROGRESS, MAP_HEIGHT, draw_row, &map) ? TAKE(picture) : NULL;
}
