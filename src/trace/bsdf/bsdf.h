/* How a material scatters light, at a point in each lane.
 *
 * Directions are in the shading frame, whose normal is +Z. `wo` points back along the path, and
 * `wi` on. A path from the eye carries radiance, and one from a light carries importance. Shading
 * normals and refraction tell the two apart (Veach 1997, chapter 5), and both measure the same T.
 */
#pragma once

#include "scene/mitsuba/elements.h"
#include "trace/accel/surface.h"
#include "trace/bsdf/models.h"

typedef enum { RADIANCE, IMPORTANCE } TransportMode;

typedef struct Bsdf {
    Spectrum values[MATERIAL_TEXTURES]; /* The material's textures, as its model prepared them. */
    const Material *material;
    const struct BsdfModel *model;
    const struct Bsdf *nested[MATERIAL_NESTED];
} Bsdf;

/* Without delta lobes. */
typedef struct {
    Spectrum value; /* f, times the cosine of the direction that the light comes from. */
    Float pdf;      /* With which sampling from wo gives wi. */
} BsdfValue;

typedef struct {
    Vector wi;
    Mask valid, is_delta;
    Spectrum delta_weight; /* A delta lobe's value / pdf. eval() gives it for the others. */
    Float eta;             /* The index on the side of wi, over that on the side of wo. */
} BsdfSample;

/* The side that wo is on, in brief. */
typedef struct {
    Spectrum albedo; /* Roughly the share of light that it scatters, from any direction. */
    Mask continuous; /* Some lobe is not a delta. */
    Float alpha;     /* The roughness of its narrowest lobe: 0 for a delta, and 1 if diffuse. */
    Float cover;     /* Of a layer: the share of the light along wo that does not get under it. */
} BsdfSummary;

typedef struct BsdfModel {
    const char *names[2]; /* Its plugin types. Stored scenes hold the first, so it never changes. */

    /* Fills the textures, numbers and nested materials. */
    void (*read)(Loader *loader, const Element *plugin, Material *material);
    unsigned (*flags)(const Material *material);

    /* Optional. The clear coat whose table the material needs. */
    CoatKind (*coat)(const Material *material);

    /* Optional. Changes the values into what the others need. */
    void (*prepare)(Bsdf *bsdf, const Surface *surface, const Basis *frame);

    BsdfValue (*eval)(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode);
    BsdfSample (*sample)(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode);
    BsdfSummary (*summary)(const Bsdf *bsdf, const Vector *wo);

    /* With BSDF_SEE_THROUGH: the share of light that goes straight on. The others leave that out.
     */
    Spectrum (*pass)(const Bsdf *bsdf, const Vector *wo);

    /* Whether read() could have given these parameters. A stored scene's are not trusted. */
    bool (*is_sound)(const Material *material);

    /* For a model with a diffuse lobe: leaves only that, or only its others. */
    void (*keep_lobes)(Bsdf *bsdf, bool diffuse);

    /* How many of its first textures are shares of light, which an image may not take above 1. */
    size_t reflectances;
} BsdfModel;

#define BSDF_DECLARATION(NAME) extern const BsdfModel PER_ISA(NAME##_BSDF);
BSDF_MODELS(BSDF_DECLARATION)

#define BSDFS PER_ISA(BSDFS)
extern const BsdfModel *const BSDFS[BSDF_MODEL_COUNT];

enum { MAX_BSDF_NODES = 16 };

/* Fills material->nodes nodes. The first is the material's own. */
#define bsdf_at PER_ISA(bsdf_at)
void bsdf_at(const Material *material, const Surface *surface, const Basis *frame, Bsdf *nodes);

/* Leaves a material's nodes only their diffuse lobes, or only their others. */
#define bsdf_keep_lobes PER_ISA(bsdf_keep_lobes)
void bsdf_keep_lobes(Bsdf *nodes, bool diffuse);

/* Makes a node that nests no other scatter no light. */
#define bsdf_blacken PER_ISA(bsdf_blacken)
void bsdf_blacken(Bsdf *node);

INLINE BsdfValue bsdf_eval(const Bsdf *bsdf, Vector wo, Vector wi, TransportMode mode) {
    return bsdf->model->eval(bsdf, &wo, &wi, mode);
}
INLINE BsdfSample bsdf_sample(const Bsdf *bsdf, Vector wo, Point2 u, TransportMode mode) {
    return bsdf->model->sample(bsdf, &wo, &u, mode);
}
INLINE BsdfSummary bsdf_summary(const Bsdf *bsdf, Vector wo) {
    return bsdf->model->summary(bsdf, &wo);
}

INLINE Spectrum bsdf_pass(const Bsdf *bsdf, Vector wo) {
    return bsdf->material->flags & BSDF_SEE_THROUGH ? bsdf->model->pass(bsdf, &wo) : V_ZERO;
}

/* For the models. */

static inline bool has_parts(const Material *material, size_t textures, size_t nested) {
    return texture_count(material) == textures && nested_count(material) == nested;
}

static inline bool is_within(float number, float low, float high) {
    return number >= low && number <= high;
}

/* Whether a number is one of an enum's values, or with 0 and 1, a boolean. */
static inline bool is_choice(float number, int first, int last) {
    return is_within(number, (float)first, (float)last) && number == (float)(int)number;
}

/* The ratio of two indices from 0.01 to 100, with room for rounding. */
static inline bool is_relative_ior(float number) { return is_within(number, 0.99e-4f, 1.01e4f); }

#define NO_SCATTERING ((BsdfValue){V_ZERO, ZERO})

/* The eval() of a model that has only delta lobes. */
static inline BsdfValue eval_nothing(const Bsdf *bsdf, const Vector *wo, const Vector *wi,
                                     TransportMode mode) {
    (void)bsdf, (void)wo, (void)wi, (void)mode;
    return NO_SCATTERING;
}

/* A parameter from 0 to 1. */
INLINE Float as_share(Spectrum value) { return lanes_clamp(v_luminance(value), 0, 1); }

INLINE const Vector *towards_light(const Vector *wo, const Vector *wi, TransportMode mode) {
    return mode == RADIANCE ? wi : wo;
}

/* The value of a reciprocal BRDF `f`, which reflects on the front only. */
INLINE BsdfValue reflection_value(Spectrum f, Float pdf, const Vector *wo, const Vector *wi,
                                  TransportMode mode) {
    const Mask above = (wo->z > 1e-7f) & (wi->z > 1e-7f);
    return (BsdfValue){v_only(above, v_scale(f, towards_light(wo, wi, mode)->z)), only(above, pdf)};
}

INLINE BsdfSample reflection_sample(const Vector *wo, Vector wi, Mask is_delta, Spectrum weight) {
    return (BsdfSample){wi, (wo->z > 0) & (wi.z > 0), is_delta, weight, splat(1)};
}

INLINE BsdfValue where_value(Mask m, BsdfValue a, BsdfValue b) {
    return (BsdfValue){v_where(m, a.value, b.value), where(m, a.pdf, b.pdf)};
}

INLINE BsdfSample where_sample(Mask m, BsdfSample a, BsdfSample b) {
    return (BsdfSample){v_where(m, a.wi, b.wi), select_int(m, a.valid, b.valid),
                        select_int(m, a.is_delta, b.is_delta),
                        v_where(m, a.delta_weight, b.delta_weight), where(m, a.eta, b.eta)};
}
