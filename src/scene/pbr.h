/* A material as mesh files describe it. src/bsdf/imported.c makes it of our models. */
#pragma once

#include "scene/texture.h"

typedef enum {
    PBR_MATTE,
    PBR_PLASTIC, /* A Phong highlight over the base colour. Its roughness is constant. */
    PBR_METALLIC_ROUGHNESS,
} PbrModel;

typedef struct {
    PbrModel model;
    const Texture *base, *roughness, *metalness; /* GGX's alpha is the roughness squared. */
    float ior;

    /* These may be NULL. In the normal map, green points to lower v. */
    const Texture *normal, *emission, *opacity, *transmission;

    bool is_solid; /* Transmitted light is refracted, and absorbed inside. */
    Rgb absorption;
    bool single_sided; /* The camera does not see its back. */
} Pbr;

/* Of a surface whose file gives it no colour. */
#define PLAIN_GREY splat3(0.5f)

static inline float roughness_of_phong(float exponent) { return powf(2 / (exponent + 2), 0.25f); }
