/* thindielectric: a pane of smooth glass, too thin to shift what is seen through it. It has
 * dielectric's parameters. */
#include "trace/bsdf/dielectric.h"
#include "trace/bsdf/fresnel.h"

static unsigned flags(const Material *material) {
    (void)material;
    return BSDF_PEAKED | BSDF_SEE_THROUGH;
}

/* Of both faces, with all the bounces between them. */
INLINE Float reflectance(const Bsdf *bsdf, const Vector *wo) {
    const Float F =
        fresnel_dielectric(lanes_abs(wo->z), bsdf->material->numbers[DIELECTRIC_IOR]).reflectance;
    return 2 * F / (1 + F);
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    (void)u, (void)mode;
    return (BsdfSample){mirror(*wo), ALL_LANES, ALL_LANES,
                        v_scale(bsdf->values[DIELECTRIC_REFLECTANCE], reflectance(bsdf, wo)),
                        splat(1)};
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    (void)wo;
    return (BsdfSummary){v_scale(bsdf->values[DIELECTRIC_REFLECTANCE], splat(0.1f)), NO_LANES};
}

static Spectrum pass(const Bsdf *bsdf, const Vector *wo) {
    return v_scale(bsdf->values[DIELECTRIC_TRANSMITTANCE], 1 - reflectance(bsdf, wo));
}

const BsdfModel PER_ISA(THIN_DIELECTRIC_BSDF) = {
    {"thindielectric"}, read_dielectric,    flags,        .eval = eval_nothing,
    .sample = sample,   .summary = summary, .pass = pass, .is_sound = is_sound_dielectric,
    .reflectances = 2};
