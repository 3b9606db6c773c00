/* A lighting: an environment, lamps and explicit weights, which add up. */
#pragma once

#include "lighting/distant_lamp.h"
#include "lighting/sources/panorama_lamps.h"
#include "lighting/sources/sources.h"
#include "lighting/sources/suns.h"
#include "photo/fit/predictor.h"
#include "relight/hit_cache.h"

#include <lumat/lighting.h>

/* Zeroed, it is dark. */
typedef struct lumat_lighting {
    LightingEnvironment environment;
    bool environment_off; /* It gives no light, but may still be the background. */
    bool background;
    const Image *plate; /* Borrowed. It takes the background's place. */
    bool dome_only;
    double scale; /* The set's units per unit of a stage's scene, or 0. */
    bool warned_of_scale;
    float rotate; /* Degrees about +Y. */
    LIST(DistantLamp) lamps;
    float *weights; /* r, g, b for each of `lights`, or NULL. */
    uint32_t lights;

    /* Kept from frame to frame. Drafts have the second of each pair. */
    Image *preview, *thinned_preview;
    Sources sources[2];
    HitCache hits[2];
    Image *fitted_plate;
    LampTrack track;
    Suns suns;
    Predictor predictor;
} Lighting;

static inline bool has_environment_light(const Lighting *lighting) {
    return !lighting->environment_off &&
           (lighting->environment.panorama || lighting->environment.set);
}

void lighting_free(Lighting *lighting);

bool lighting_add_lamp(Context *ctx, Lighting *lighting, const double direction[3],
                       const lumat_lamp_opts *opts);
bool lighting_set_weights(Context *ctx, Lighting *lighting, const float *weights, uint32_t lights);

/* Fills r, g, b for each of the dome's lights. `coverage` may be NULL. */
bool lighting_weights(Context *ctx, const Lighting *lighting, const Dome *dome, float *weights,
                      Coverage *coverage);

bool check_light_count(Context *ctx, const Lighting *lighting, const Dome *dome);
bool check_finite_weights(Context *ctx, const float *weights, uint32_t lights);
