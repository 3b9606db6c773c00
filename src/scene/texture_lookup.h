/* Textures at the points that paths have hit. */
#pragma once

#include "base/math/lanes_math.h"
#include "scene/mesh.h"
#include "scene/texture.h"

typedef struct {
    Point2 uv;

    /* For what else a mesh holds. A lane that is not on a mesh has NULL. */
    Point2 weights; /* Barycentric, for the second and third corners. */
    UInt triangle;
    const Mesh *meshes[LANES];
} TexturePoint;

#define texture_varying PER_ISA(texture_varying)
Spectrum texture_varying(const Texture *texture, const TexturePoint *at, Mask active);

INLINE Spectrum texture_value(const Texture *texture, const TexturePoint *at) {
    return texture->kind == TEXTURE_CONSTANT ? v_splat(texture->colour)
                                             : texture_varying(texture, at, ALL_LANES);
}

/* How the luminance changes with u and v. It is zero except in a bilinear bitmap. */
#define texture_slope PER_ISA(texture_slope)
Point2 texture_slope(const Texture *texture, const TexturePoint *at);
