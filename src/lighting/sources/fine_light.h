/* One frame's lighting, shared out between the fine dome and the spots that are traced.
 *
 * A source is traced as far as the dome's blur would show: the smaller it is, and the more of the
 * picture's light it gives. That share moves smoothly, so nothing jumps as the lighting turns. */
#pragma once

#include "lighting/lighting.h"
#include "lighting/sources/fine_sky.h"

/* Declare it SCOPED(fine_light_free). */
typedef struct {
    /* Set these, and leave the rest zeroed. */
    const Dome *dome;   /* Of FINE_LIGHTS. */
    const FineSky *sky; /* NULL if the environment gives no light. */
    Vec3 to_camera;
    uint32_t paths; /* Of a plain pixel. */
    bool is_draft;
    float white; /* The environment's most on a surface that the camera sees. With 0 it is found. */

    Rgb all[FINE_LIGHTS], untraced[FINE_LIGHTS]; /* Irradiances. */
    LIST(Spot) spots;
} FineLight;

/* The lighting's own weights are left out. */
bool fine_light_share_out(Context *ctx, const Lighting *lighting, FineLight *light);
void fine_light_free(FineLight *light);

/* Makes the spots ready for plain pixels that have this many paths. */
bool fine_light_add_tables(Context *ctx, uint32_t paths, FineLight *light);
