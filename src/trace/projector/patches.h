/* A device's pixels in small groups that stop at corners and outlines (SLIC, Achanta et al. 2012).
 * Bounced light is stored between patches, not between pixels. */
#pragma once

#include "trace/path/gbuffer.h"

enum { BLEND_PATCHES = 4 };

/* How a pixel interpolates between the patches around it. The weights sum to 1. */
typedef struct {
    uint32_t patches[BLEND_PATCHES];
    float weights[BLEND_PATCHES];
} Blend;

typedef struct {
    uint32_t count;
    uint32_t *patch_of; /* For each pixel. */
    uint32_t *members;  /* Patch m has the pixels members[starts[m]] to members[starts[m + 1]]. */
    uint32_t *starts;
    Blend *blends; /* For each pixel. Empty patches have no weight. */
} Patches;

/* The `lone` pixels that fit their patches worst get one each. They lie on outlines and corners,
 * and on surfaces that curve or slant. That takes many paths, or it adds more noise than detail. */
bool patches_new(Context *ctx, const GPixel *gbuffer, Size size, uint32_t lone, Patches *patches);
uint32_t lone_pixels_for(Size size, uint32_t spp);
void patches_free(Patches *patches);

static inline uint32_t patch_size(const Patches *patches, size_t patch) {
    return patches->starts[patch + 1] - patches->starts[patch];
}
