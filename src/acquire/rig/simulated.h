/* What the simulated rigs share: a perfect photograph, plus the faults of real devices. */
#pragma once

#include "acquire/session/rig.h"
#include "trace/accel/world.h"

typedef struct SimulatedRig {
    Rig rig;
    Image *(*perfect)(Context *ctx, struct SimulatedRig *own, const Image *pattern,
                      uint32_t request);
    Pinhole camera, projector;
    lumat_device_opts faults;
    float white, full_scale;
    Image *last_light; /* Of the slide before, for its ghost. */
} SimulatedRig;

bool check_faults(Context *ctx, const lumat_device_opts *faults);

/* Either of these gives the rig its devices. Nothing is traced until a capture begins. */
void simulated_rig_place(SimulatedRig *own, Pinhole camera, Pinhole projector, Primaries primaries);
bool simulated_rig_place_in(Context *ctx, SimulatedRig *own, const World *world,
                            const lumat_capture_opts *opts);

/* Sets the exposure from a perfect photograph of white. */
bool simulated_rig_begin(Context *ctx, Rig *rig, const Plan *plan);
void simulated_rig_close(SimulatedRig *own);
