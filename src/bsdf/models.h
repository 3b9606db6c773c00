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
    ROW(NORMAL_MAP)

#define BSDF_NUMBER(NAME) BSDF_##NAME,
enum { BSDF_MODELS(BSDF_NUMBER) BSDF_MODEL_COUNT };

/* The places of the parameters that a mesh file's materials set too. */
enum { DIFFUSE_REFLECTANCE };
enum { CONDUCTOR_SPECULAR, CONDUCTOR_ETA, CONDUCTOR_K, CONDUCTOR_ALPHA_U, CONDUCTOR_ALPHA_V };
enum { CONDUCTOR_DISTRIBUTION };
enum { PLASTIC_DIFFUSE, PLASTIC_SPECULAR };
enum { PLASTIC_DISTRIBUTION, PLASTIC_ALPHA, PLASTIC_IOR, PLASTIC_NONLINEAR, PLASTIC_LOSSLESS };
enum {
    PRINCIPLED_BASE_COLOR,
    PRINCIPLED_ROUGHNESS,
    PRINCIPLED_METALLIC,
    PRINCIPLED_SPEC_TRANS,
    PRINCIPLED_ANISOTROPIC,
    PRINCIPLED_SPEC_TINT,
    PRINCIPLED_SHEEN,
    PRINCIPLED_SHEEN_TINT,
    PRINCIPLED_FLATNESS,
    PRINCIPLED_CLEARCOAT,
    PRINCIPLED_CLEARCOAT_GLOSS
};
enum { PRINCIPLED_ETA };
enum { DIELECTRIC_REFLECTANCE, DIELECTRIC_TRANSMITTANCE }; /* Thin ones too. */
enum { DIELECTRIC_IOR };
enum { MASK_OPACITY };
enum { BLEND_WEIGHT }; /* Of the second nested material. */
enum { NORMAL_MAP_TEXTURE };
enum { NORMAL_MAP_KIND, NORMAL_MAP_HEIGHT, NORMAL_MAP_FACES_VIEWER, NORMAL_MAP_SELF_SHADOWS };

/* In glTF's normal maps, green points to lower v. */
typedef enum { MAP_OF_NORMALS, MAP_OF_GLTF_NORMALS, MAP_OF_HEIGHTS } NormalMapKind;
