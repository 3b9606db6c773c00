/* The table of BSDFs. A model is its own file, which defines PER_ISA(NAME_BSDF), and a row here. */
#pragma once

#define BSDF_MODELS(ROW)                                                                           \
    ROW(DIFFUSE)                                                                                   \
    ROW(CONDUCTOR)                                                                                 \
    ROW(DIELECTRIC)                                                                                \
    ROW(ROUGH_DIELECTRIC)                                                                          \
    ROW(THIN_DIELECTRIC)                                                                           \
    ROW(PRINCIPLED)                                                                                \
    ROW(SUBSURFACE)                                                                                \
    ROW(NULL)                                                                                      \
    ROW(MASK)                                                                                      \
    ROW(BLEND)                                                                                     \
    ROW(PLASTIC)                                                                                   \
    ROW(TWO_SIDED)                                                                                 \
    ROW(NORMAL_MAP)                                                                                \
    ROW(PRINCIPLED_THIN)                                                                           \
    ROW(PPLASTIC)                                                                                  \
    ROW(LAYERED)                                                                                   \
    ROW(CLEARCOAT)                                                                                 \
    ROW(SHEEN)

#define BSDF_NUMBER(NAME) BSDF_##NAME,
enum { BSDF_MODELS(BSDF_NUMBER) BSDF_MODEL_COUNT };

/* The places of the parameters that a mesh file's materials set too. Stored scenes hold these
 * values, so they never change. */
enum { DIFFUSE_REFLECTANCE = 0 };
enum {
    CONDUCTOR_SPECULAR = 0,
    CONDUCTOR_ETA = 1,
    CONDUCTOR_K = 2,
    CONDUCTOR_ALPHA_U = 3,
    CONDUCTOR_ALPHA_V = 4
};
enum { CONDUCTOR_DISTRIBUTION = 0 };
enum { PLASTIC_DIFFUSE = 0, PLASTIC_SPECULAR = 1 };
enum {
    PLASTIC_DISTRIBUTION = 0,
    PLASTIC_ALPHA = 1,
    PLASTIC_IOR = 2,
    PLASTIC_NONLINEAR = 3,
    PLASTIC_LOSSLESS = 4
};
enum {
    PRINCIPLED_BASE_COLOR = 0,
    PRINCIPLED_ROUGHNESS = 1,
    PRINCIPLED_METALLIC = 2,
    PRINCIPLED_SPEC_TRANS = 3,
    PRINCIPLED_ANISOTROPIC = 4,
    PRINCIPLED_SPEC_TINT = 5,
    PRINCIPLED_SHEEN = 6,
    PRINCIPLED_SHEEN_TINT = 7,
    PRINCIPLED_FLATNESS = 8,
    PRINCIPLED_CLEARCOAT = 9,
    PRINCIPLED_CLEARCOAT_GLOSS = 10,

    /* Both or neither: the dielectric's highlight has this strength, and this colour head on. */
    PRINCIPLED_SPECULAR_WEIGHT = 11,
    PRINCIPLED_SPECULAR_F0 = 12,

    PRINCIPLED_DIFF_TRANS = 2 /* A thin one has this in place of metallic, and no clear coat. */
};
enum { LAYER_WEIGHT = 0, LAYER_ROUGHNESS = 1 }; /* Of a clear coat, or of sheen. */
enum { LAYERED_TOP = 0, LAYERED_BASE = 1 };
enum { PRINCIPLED_ETA = 0, PRINCIPLED_NO_RETRO = 1 };
enum { DIELECTRIC_REFLECTANCE = 0, DIELECTRIC_TRANSMITTANCE = 1 }; /* Thin ones too. */
enum { DIELECTRIC_IOR = 0 };
enum { MASK_OPACITY = 0 };
enum { BLEND_WEIGHT = 0 }; /* Of the second nested material. */
enum { NORMAL_MAP_TEXTURE = 0 };
enum {
    NORMAL_MAP_KIND = 0,
    NORMAL_MAP_HEIGHT = 1,
    NORMAL_MAP_FACES_VIEWER = 2,
    NORMAL_MAP_SELF_SHADOWS = 3
};

/* In glTF's normal maps, green points to lower v. */
typedef enum { MAP_OF_NORMALS = 0, MAP_OF_GLTF_NORMALS = 1, MAP_OF_HEIGHTS = 2 } NormalMapKind;

/* What becomes of a tilted normal that turns away from the eye. */
typedef enum { NORMAL_STAYS = 0, NORMAL_FLIPS = 1, NORMAL_BENDS = 2 } NormalFacing;
