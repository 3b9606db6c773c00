#include "integrator/stage_block.h"

enum { LEAST_SPP = 16, MOST_SPP = 128, MEGAPIXEL = 1 << 20 };

/* The filter spans pixels, so a small picture needs more paths for the same blur in the scene. */
uint32_t stage_default_spp(const World *world, Size size) {
    if (world->bsdf_flags & BSDF_WALKS)
        return MOST_SPP;
    uint32_t spp = LEAST_SPP;
    for (size_t pixels = pixel_count(size); spp < MOST_SPP && 2 * pixels < MEGAPIXEL; pixels *= 4)
        spp *= 2;
    return spp;
}
