/* One frame's lighting, with its files read: an environment, lamps and a dome's weights, which add
 * up. It owns nothing and keeps no work, so it can be copied and changed freely. */
#pragma once

#include "lighting/distant_lamp.h"
#include "lighting/environment.h"
#include "trace/accel/world.h"

typedef enum { QUALITY_NORMAL, QUALITY_DRAFT, QUALITY_BEST, QUALITIES } Quality;

/* QUALITIES if it names none. NULL is the default. */
Quality quality_named(const char *name);

/* Zeroed, it is dark. */
typedef struct {
    LightingEnvironment environment;
    lumat_position stands_at; /* The scene's origin, in a set. */
    bool environment_off;     /* It gives no light, but may still be the background. */
    double scale;             /* The set's units per unit of a stage's scene, or 0. */
    float rotate;             /* Degrees about +Y. */
    const lumat_lamp *lamps;
    size_t lamp_count;
    const float *weights; /* r, g, b for each of `lights`, or NULL. */
    uint32_t lights;
    const char *weights_name;

    bool background, dome_only;
    Quality quality;
    const Image *plate; /* It takes the background's place. */
    uint64_t plate_stamp;
    uint64_t identity; /* The frames of one shot share it. */
} Lighting;

static inline bool has_environment(const Lighting *lighting) {
    return lighting->environment.panorama || lighting->environment.set;
}

static inline bool has_environment_light(const Lighting *lighting) {
    return !lighting->environment_off && has_environment(lighting);
}

static inline bool has_background(const Lighting *lighting) {
    return lighting->plate || lighting->background;
}

/* Whether the subject has a size in a set, whose lamps are then near it. */
static inline bool has_scale(const Lighting *lighting) {
    return lighting->scale > 0 && lighting->environment.set;
}

/* Sees any set from the subject's centre in this world, or with NULL, from where it stands. */
void lighting_look_from(Lighting *lighting, const World *world);

static inline DistantLamp lighting_lamp(const Lighting *lighting, size_t index) {
    return lamp_turned(&lighting->lamps[index], lighting->rotate);
}

/* Fills r, g, b for each of the dome's lights. `coverage` may be NULL. */
bool lighting_weights(Context *ctx, const Lighting *lighting, const Dome *dome, float *weights,
                      Coverage *coverage);

bool check_light_count(Context *ctx, const Lighting *lighting, const Dome *dome);
bool check_finite_weights(Context *ctx, const float *weights, uint32_t lights);

/* As lumat_lighting_bake(). */
Image *bake_lighting(Context *ctx, const Lighting *lighting, Localized *kept, Size size);

typedef LIST(DistantLamp) DistantLamps;

static inline void distant_lamps_free(DistantLamps *lamps) { free(lamps->items); }

/* Appends its lamps, turned, and then its weights as point lamps. With no stage to give the dome,
 * that is the geodesic one of as many lights. */
bool list_distant_lamps(Context *ctx, const Lighting *lighting, DistantLamps *lamps);

/* The scene, path-traced under it. */
Image *render_under(Context *ctx, const World *world, const Lighting *lighting,
                    const lumat_render_opts *opts, Progress progress);
