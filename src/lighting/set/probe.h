/* A light probe: a panorama and where it was shot, split into two layers that add up to it.
 *
 * The dim layer is radiance clamped to a few times the usual level. Rays from the subject can
 * gather it without noise. The bright layer is the rest: lamps and windows, which rays could miss.
 */
#pragma once

#include "image/image.h"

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

typedef struct {
    Vec3 position;
    Image *panorama;
    float threshold;
    double energy;
    float *row_angles; /* The solid angle of a texel in each row. */
    int top;           /* The coarsest level. Level 0 is the panorama, and has only a size here. */
    MipLevel levels[MAX_MIP_LEVELS];
} LightProbe;

/* Copies the panorama. Free the probe even if this fails. */
bool probe_new(Context *ctx, const Image *panorama, Vec3 position, LightProbe *probe);
void probe_free(LightProbe *probe);

MipBlock probe_block(const LightProbe *probe, int level, size_t x, size_t y);

/* The dim layer's mean over about this solid angle around a direction. */
Rgb probe_dim_radiance(const LightProbe *probe, Vec3 direction, float solid_angle);
