#include "integrator/stage_block.h"

uint32_t stage_default_spp(const World *world, Size size) {
    (void)size;
    return world->bsdf_flags & BSDF_WALKS ? 32 : 16;
}
