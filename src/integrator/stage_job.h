/* What a light stage traces. */
#pragma once

#include "dome/dome.h"
#include "integrator/sampling.h"

typedef struct {
    const World *world;
    const Dome *dome;
    Pinhole camera;
    Sampling sampling;
    bool soft; /* Each light has its hat function as its shape, so that they tile the sphere. */
    bool denoise;
    Pass pass;
} Stage;
