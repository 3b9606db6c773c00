/* A panorama as two layers that add up to it, and those layers cut into small patches.
 *
 * The dim layer is radiance clamped to a threshold. A dome's lights, or a few rays, can stand for
 * it. The bright layer is the rest: suns, lamps and windows, which must be followed one by one. */
#pragma once

#include "image/image.h"

/* A dome's bands are as strong as the light that it takes, and they show against the brightest
 * surface in the picture. So it can take more of a sky that has a sun in it. */
typedef struct {
    float energy;   /* Of the dim layer, over the most irradiance that any surface gets. */
    float radiance; /* Of the dim layer, over the panorama's mean. */
} DimLimits;

/* The highest threshold, of r + g + b, that keeps the dim layer within both limits. */
float threshold_within(const Image *panorama, DimLimits limits);

/* The threshold that is this many times the dim layer's own mean, so that lamps do not raise it. */
float threshold_above_mean(const Image *panorama, float headroom);

/* A square of 2^level texels a side, cut short at the right and bottom edges. */
typedef struct {
    Rgb bright;  /* Radiance times solid angle. */
    Vec2 centre; /* The centroid of the bright layer, in texels. */
} MipBlock;

typedef struct {
    Size size;
    Rgb *dim; /* Each block's mean. The fourth lane is its solid angle. */
    MipBlock *blocks;
} MipLevel;

enum { MAX_MIP_LEVELS = 16 };

/* Declare it SCOPED(split_free). It borrows the panorama. */
typedef struct {
    const Image *panorama;
    float threshold;
    double energy;     /* The integral of r + g + b. */
    float *row_angles; /* The solid angle of a texel in each row. */
    int top;           /* The coarsest level. Level 0 is the panorama, and has only a size here. */
    MipLevel levels[MAX_MIP_LEVELS];
} SplitPanorama;

bool split_new(Context *ctx, const Image *panorama, float threshold, SplitPanorama *split);
void split_free(SplitPanorama *split);

/* The dim layer's mean over about this solid angle around a direction. */
Rgb split_dim_radiance(const SplitPanorama *split, Vec3 direction, float solid_angle);

/* A block of one layer, or a part of one texel. */
typedef struct {
    Rgb flux;            /* Radiance times solid angle. */
    Vec2 centre, extent; /* In texels. */
    int level;
    bool is_dim;
} SkyPatch;

typedef LIST(SkyPatch) SkyPatches;

static inline void sky_patches_free(SkyPatches *patches) { free(patches->items); }

static inline bool patch_can_split(const SkyPatch *patch, bool by_width) {
    const float narrowest = 1.0f / 256; /* Of a texel. Below it, a float cannot place a patch. */
    return (by_width ? patch->extent.x : patch->extent.y) > narrowest;
}

/* Gives a block's quarters that hold light, or halves a part of a texel by width or by height.
 * Returns how many parts there are. */
size_t patch_split(const SplitPanorama *split, const SkyPatch *patch, bool by_width,
                   SkyPatch parts[4]);

typedef struct {
    bool is_dim;
    float share;   /* The most of the panorama's energy that one patch may have. */
    uint32_t rows; /* The least of a lat-long grid whose cells no patch may exceed. */
} PatchLimits;

/* Appends a whole layer. Neighbours in the list are neighbours in the panorama. */
bool split_into_patches(Context *ctx, const SplitPanorama *split, PatchLimits limits,
                        SkyPatches *patches);

Vec3 patch_direction(const SplitPanorama *split, const SkyPatch *patch);
