/* A panorama as a soft part, which a dome's lights can stand for, and a hard part, which they
 * cannot. The soft part is its radiance clamped to a threshold. Neither depends on its rotation, so
 * a source never jumps from one to the other. */
#pragma once

#include "base/memory.h"
#include "trace/stage/light_table.h"
#include "transport/dome/dome.h"

typedef LIST(VirtualLamp) VirtualLamps;

/* Declare it SCOPED(split_free). Each part is cut into thousands of lamps. */
typedef struct {
    VirtualLamps soft, hard;
    float energy; /* The integral of r + g + b. */
} Split;

/* `threshold` is of r + g + b. */
bool split_panorama(Context *ctx, const Image *panorama, float threshold, uint32_t dome_lights,
                    Split *split);
void split_free(Split *split);

/* VirtualLamp.spacing where the panorama has this radiance. */
static inline float spacing_at(const Split *split, Rgb radiance) {
    return min_f(split->energy / (256 * sum3(radiance)), WIDEST_SPACING);
}

/* Adds the lamps, after a turn, to r, g, b weights for each of a dome's lights. */
void add_dome_weights(const VirtualLamps *lamps, const Frame *turn, const Dome *dome,
                      float *weights);
