/* A panorama's two layers as thousands of small lamps. Neither depends on its rotation, so a source
 * never jumps from one to the other. */
#pragma once

#include "image/panorama/split.h"
#include "lighting/distant_lamp.h"
#include "trace/stage/light_table.h"
#include "transport/dome/dome.h"

typedef LIST(VirtualLamp) VirtualLamps;

/* Declare it SCOPED(sky_lamps_free). */
typedef struct {
    VirtualLamps dim, bright;
    float energy; /* The integral of r + g + b. */
} SkyLamps;

/* With a dome of no lights, it leaves the dim layer out. */
bool find_sky_lamps(Context *ctx, const Image *panorama, float threshold, uint32_t dome_lights,
                    SkyLamps *sky);
void sky_lamps_free(SkyLamps *sky);

/* VirtualLamp.spacing where the panorama has this radiance. */
static inline float spacing_at(const SkyLamps *sky, Rgb radiance) {
    const float lamps = 256; /* That a lobe can count on. More leave less to its own rays. */
    return min_f(sky->energy / (lamps * sum3(radiance)), WIDEST_SPACING);
}

/* Adds the lamps, after a turn, to the irradiance that each of a dome's lights stands for. */
void add_dome_irradiance(const VirtualLamp *lamps, size_t count, const Frame *turn,
                         const Dome *dome, Rgb *irradiance);

/* The same for `gain` times a lamp of any size. */
void add_lamp_irradiance(const DistantLamp *lamp, float gain, const Dome *dome, Rgb *irradiance);

/* Adds those irradiances to r, g, b weights for each light. */
void add_as_weights(const Dome *dome, const Rgb *irradiance, float *weights);

/* Both steps. */
bool add_dome_weights(Context *ctx, const VirtualLamps *lamps, const Frame *turn, const Dome *dome,
                      float *weights);
