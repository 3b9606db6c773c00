/* What a surface is made of. The model's file in src/bsdf says what its parameters mean. */
#pragma once

#include "scene/texture.h"

enum { MATERIAL_TEXTURES = 13, MATERIAL_NUMBERS = 5, MATERIAL_NESTED = 2 };

/* A material has those of the materials inside it too. */
enum {
    BSDF_CONTINUOUS = 1 << 0, /* Some lobe is not a delta, so a light can be connected to it. */
    BSDF_PEAKED = 1 << 1,     /* Some lobe is not diffuse. */
    BSDF_TRANSMITS = 1 << 2,
    BSDF_TEXTURED = 1 << 3,
    BSDF_NEEDS_TANGENTS = 1 << 4,
    BSDF_TILTED = 1 << 5, /* By a normal or bump map. */
    BSDF_SEE_THROUGH =
        1 << 6, /* Some light goes straight on. That makes no vertex, and no full shadow. */
    BSDF_GLASS = 1 << 7,   /* A smooth solid, which bends the light that goes through. */
    BSDF_WALKS = 1 << 8,   /* Some light enters, and leaves elsewhere. */
    BSDF_MIRRORS = 1 << 9, /* An opaque surface with a delta lobe. */
    BSDF_MAY_MIRROR = BSDF_MIRRORS | BSDF_GLASS | BSDF_SEE_THROUGH | BSDF_WALKS,
};

/* All that decides how much light a clear coat lets through. */
typedef struct {
    int distribution; /* A MicrofacetKind. */
    float alpha, ior;
    bool is_lossless; /* If not, light that meets a second microfacet is lost, as in Mitsuba. */
} CoatKind;

typedef struct Material {
    uint32_t model;                             /* Its row in the table of BSDFs. */
    const Texture *textures[MATERIAL_TEXTURES]; /* Those in use come first. */
    float numbers[MATERIAL_NUMBERS];
    const struct Material *nested[MATERIAL_NESTED];
    unsigned flags;

    /* Set when it joins a scene. */
    uint32_t index;     /* In the scene's list. */
    uint32_t nodes;     /* Itself and all that it nests. */
    const float *table; /* What its model precomputes from the numbers. */
    const char *type;   /* Its model's first name, which a stored scene knows it by. */
} Material;

static inline size_t texture_count(const Material *material) {
    size_t count = 0;
    while (count < MATERIAL_TEXTURES && material->textures[count])
        count++;
    return count;
}

static inline size_t nested_count(const Material *material) {
    size_t count = 0;
    while (count < MATERIAL_NESTED && material->nested[count])
        count++;
    return count;
}

/* A material as mesh files describe it. src/trace/bsdf/imported.c makes it of our models. */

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

    /* Each of these pairs is both there or both NULL. */
    const Texture *specular, *specular_f0; /* A dielectric's highlight: its strength and colour. */
    const Texture *sheen, *sheen_roughness;
    const Texture *coat, *coat_roughness;
    const Texture *coat_normal; /* It may be NULL. */

    const char *name; /* The asset owns it. */
    const struct Material
        *replacement; /* It takes the place of all but the normal map and opacity. */

    bool is_solid; /* Transmitted light is refracted, and absorbed inside. */
    Rgb absorption;
    bool single_sided; /* The camera does not see its back. */
} Pbr;

/* Of a surface whose file gives it no colour. */
#define PLAIN_GREY splat3(0.5f)

static inline float roughness_of_phong(float exponent) { return powf(2 / (exponent + 2), 0.25f); }
