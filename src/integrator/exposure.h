/* One picture of a world: what sees it, what lights it, and the tracing of it. */
#pragma once

#include "integrator/light_paths.h"
#include "light/lights.h"

/* Declare it SCOPED(exposure_free). */
typedef struct {
    const World *world;
    Sampling sampling;
    Pinhole camera;
    Filter filter;
    Lights lights;
    LIST(Beam) beams;
    bool swapped;   /* The camera stands for a projector, so its paths are the adjoint ones. */
    bool latlong;   /* The camera has only a position and a size, and sees the whole sphere. */
    bool hides_sky; /* Where the camera sees no surface, the picture is black. */
    bool has_alpha;
} Exposure;

/* Paths from a projector can be linked to a pinhole only. */
static inline bool traces_beams(const Exposure *exposure) {
    return exposure->beams.count > 0 && !exposure->latlong;
}

void exposure_free(Exposure *exposure);

Image *expose(Context *ctx, const Exposure *exposure, Progress progress);
