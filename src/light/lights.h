/* Every light but projectors: lamps, shapes that glow, and the sky.
 * A camera path finds them by aiming at one and by chance. Multiple importance sampling weighs the
 * two. */
#pragma once

#include "integrator/wavefront.h"
#include "light/area_light.h"
#include "light/envmap.h"

/* A zeroed one is dark. Declare it SCOPED(lights_free). */
typedef struct {
    const Lamp *lamps;
    size_t lamp_count;
    LIST(AreaLight) areas;
    uint32_t *area_of_shape; /* NULL if no shape glows. */
    Sky sky;
    size_t choices; /* Lamps, areas, and the sky if it is a panorama. */
} Lights;

bool lights_of_scene(Context *ctx, const World *world, Lights *lights);

/* A panorama alone, turned about +Y. */
bool lights_of_panorama(Context *ctx, const Image *panorama, float rotate, Lights *lights);

void lights_free(Lights *lights);

static inline bool lights_can_be_hit(const Lights *lights) {
    return lights->areas.count > 0 || lights->sky.environment.present;
}

/* Each of these is light that reaches the camera through the path. */

/* From one light, aimed at from each vertex, before the shadow rays are tested. */
void lights_sample(const Lights *lights, const Paths *paths, Shadows *shadows);

/* From the vertex itself. */
Rgb light_met(const Lights *lights, const Path *path);

/* From the sky, once the path has left the scene. */
Rgb light_beyond(const Lights *lights, const Path *path);
