/* What the simulated rigs share: a perfect photograph, plus the faults of real devices. */
#pragma once

#include "acquire/rig.h"

typedef struct SimulatedRig {
    Rig rig;
    Image *(*perfect)(Context *ctx, struct SimulatedRig *own, const Image *pattern, uint32_t shot);
    Pinhole camera, projector;
    lumat_device_opts faults;
    float white, full_scale;
    Image *last_light; /* Of the slide before, for its ghost. */
} SimulatedRig;

bool check_faults(Context *ctx, const lumat_device_opts *faults);

/* Sets up the rest from `perfect`, the devices and the faults. */
bool simulated_rig_open(Context *ctx, SimulatedRig *own);
void simulated_rig_close(SimulatedRig *own);
