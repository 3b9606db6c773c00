/* What a surface is made of. trace/bsdf.h says how each scatters light. */
#pragma once

#include "scene/texture.h"

typedef enum { MODEL_DIFFUSE, MODEL_CONDUCTOR, MODEL_DIELECTRIC, MODEL_PLASTIC } Model;
typedef enum { ROUGHNESS_NONE, ROUGHNESS_BECKMANN, ROUGHNESS_GGX } Roughness;
typedef enum { RELIEF_NONE, RELIEF_NORMAL_MAP, RELIEF_BUMP_MAP } ReliefKind;

/* A texture that tilts the shading normal. */
typedef struct {
    ReliefKind kind;
    const Texture *map;
    float height;      /* Of a bump map's white. */
    bool faces_viewer; /* Mirror a normal that would face away from the viewer. */
    bool self_shadows; /* Soften the terminator (Estevez et al. 2019). */
    bool from_behind;  /* The relief belongs to the other side, so hills are hollows here. */
    bool green_is_up;  /* Green points to lower v, as in glTF. */
} Relief;

/* One side of a surface. Textures that its model does not use are NULL. */
typedef struct {
    Model model;
    Roughness roughness;
    const Texture *diffuse, *specular, *transmittance;
    const Texture *alpha_u, *alpha_v; /* The same texture if isotropic. */
    const Texture *eta, *k;           /* A conductor's complex index. */
    float ior;                        /* Inside over outside. */
    bool nonlinear;                   /* A plastic's colour deepens under its coat. */
    bool lossless_coat; /* What a rough coat does not reflect reaches the body, as in glTF. */
    Relief relief;
} Finish;

enum { FRONT, BACK };

/* Unless it is two-sided or a dielectric, a material is black from behind. */
typedef struct {
    Finish sides[2];
    bool two_sided;
} Material;
