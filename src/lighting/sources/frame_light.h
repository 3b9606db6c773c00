/* One frame's lighting, shared out between T, the stage's bounced light, and tracing. */
#pragma once

#include "lighting/distant_lamp.h"
#include "lighting/sources/sources.h"

/* Declare it SCOPED(frame_light_free). */
typedef struct {
    float *dim, *bright;            /* r, g, b for each of the dome's lights. */
    Clusters clusters[PIXEL_KINDS]; /* They are turned, and `direct` points into them. */
    DirectLights direct[PIXEL_KINDS];

    /* What a ray that leaves the scene meets. */
    const Sources *sources; /* May be NULL. */
    Frame turn;
    LIST(DistantLamp) lamps; /* They are turned. */
    TracingQuality quality;
} FrameLight;

/* From its last four fields. */
bool frame_light_share_out(Context *ctx, const Dome *dome, FrameLight *light);
void frame_light_free(FrameLight *light);

/* Adds what a tile's escapes bring to its pixels. */
void add_escaped_light(const FrameLight *light, const FirstHits *hits, Rgb pixels[TILE_PIXELS]);
