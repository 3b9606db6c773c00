#include "photo/sphere/verdict.h"

/* Any lights explain fewer photographs than this. */
enum { FEWEST_FOR_SHADING = 6 };

/* In radii. The sphere's own shading is not the subject's. */
static const float MASKED = 1.15f;

static void mask_sphere(const SphereCamera *camera, const Outline *sphere, LampSamples *samples) {
    for (size_t tile = 0; tile < SAMPLE_TILES; tile++)
        for (size_t k = 0; k < TILE_VALUES; k++) {
            const Vec2 place = sample_place(tile, k % TILE_PIXELS);
            const bool is_inside = hypotf(place.x * (float)camera->size.width - sphere->centre.x,
                                          place.y * (float)camera->size.height - sphere->centre.y) <
                                   MASKED * sphere->radius;
            for (size_t i = 0; is_inside && i < samples->count; i++)
                samples->photographs[i].tiles[tile][k] = 0;
        }
}

static bool is_in_view(const FoundSphere *sphere, Vec2 place) {
    const Size size = sphere->crops->items->size;
    const Vec2 pixel = outline_point(&sphere->in_crops, place);
    return pixel.x > 0 && pixel.y > 0 && pixel.x < (float)size.width &&
           pixel.y < (float)size.height;
}

/* A photograph's light at a place by the unit circle, over what some of the others have there. */
static float relative_light(const FoundSphere *sphere, size_t photograph, Vec2 place) {
    const Grey *crops = sphere->crops->items;
    const Vec2 pixel = outline_point(&sphere->in_crops, place);
    float sum = 0, count = 0;
    for (size_t i = 0; i < sphere->crops->count; i += 1 + sphere->crops->count / 24)
        sum += grey_at(&crops[i], pixel) / crops[i].mean, count++;
    return (grey_at(&crops[photograph], pixel) / crops[photograph].mean + 0.05f) /
           (sum / count + 0.05f);
}

/* From -1 to 1: how much brighter its surroundings are toward the lamps than away from them. A ring
 * has highlights on its far inner side, which would put its shadows toward the lamps. */
static float shadow_side(const FoundSphere *sphere) {
    enum { RAYS = 7, RADII = 3 };
    float sum = 0, count = 1e-6f;
    for (size_t i = 0; i < sphere->crops->count; i++) {
        const Highlight *h = &sphere->highlights[i];
        for (int k = 0; h->is_clear && k < RAYS * RADII; k++, count++) {
            const int ring = k / RAYS;
            const Vec2 toward =
                polar(1.1f + 0.15f * (float)ring,
                      atan2f(h->place.y, h->place.x) + (float)(k % RAYS) / (RAYS - 1) - 0.5f);
            const Vec2 away = {-toward.x, -toward.y};
            if (!is_in_view(sphere, toward) || !is_in_view(sphere, away))
                continue;
            const float near = relative_light(sphere, i, toward),
                        far = relative_light(sphere, i, away);
            sum += (near - far) / (near + far + 0.1f);
        }
    }
    return sum / count;
}

/* The error that is left with the lights of a sphere that is this many times as large. */
static bool error_at_scale(Context *ctx, const FoundSphere *sphere, float scale,
                           LampSamples *samples, float *error) {
    for (size_t i = 0; i < samples->count; i++) {
        const Highlight *h = &sphere->highlights[i];
        samples->photographs[i].is_left_out = !h->is_clear;
        samples->photographs[i].direction = lamp_direction(
            sphere->camera, &sphere->outline, (Vec2){h->place.x / scale, h->place.y / scale});
    }
    return shading_error(ctx, samples, error);
}

/* The lights of a flatter shape may explain the shading this much better, and by this much more. */
static const float MOST_RATIO = 2, LEAST_DIFFERENCE = 0.004f;

/* One whose shadows do not clearly bear it out must have clear highlights. */
static const float LEAST_SHADOW_SIDE = -0.08f, CLEAR_SHADOW_SIDE = 0.15f, CLEAR_LIKENESS = 0.6f;

bool check_sphere(Context *ctx, const char *folder, const FoundSphere *sphere,
                  LampSamples *samples) {
    size_t clear = 0;
    for (size_t i = 0; i < samples->count; i++)
        clear += sphere->highlights[i].is_clear;
    mask_sphere(sphere->camera, &sphere->outline, samples);
    float own = 0, flatter = 0;
    if (clear >= FEWEST_FOR_SHADING && (!error_at_scale(ctx, sphere, 1, samples, &own) ||
                                        !error_at_scale(ctx, sphere, 1.8f, samples, &flatter)))
        return false;
    const float likeness = sphere_likeness(sphere->highlights, samples->count),
                side = shadow_side(sphere);
    const char *cause = side < LEAST_SHADOW_SIDE ? "its shadows fall toward its highlights"
                        : own > MOST_RATIO * flatter + LEAST_DIFFERENCE
                            ? "its lights do not explain the subject's shading"
                        : likeness == 0 || (likeness < CLEAR_LIKENESS && side < CLEAR_SHADOW_SIDE)
                            ? "its highlights are not clear, single spots"
                            : NULL;
    return !cause || fail(ctx, LUMAT_ERROR_FORMAT,
                          "%s: the circle at %.0f,%.0f,%.0f is no sphere, since %s; if the "
                          "photographs have one, give its --circle to lumat dome --sphere",
                          folder, sphere->outline.centre.x, sphere->outline.centre.y,
                          sphere->outline.radius, cause);
}
