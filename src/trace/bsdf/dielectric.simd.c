/* dielectric: smooth glass.
 *     int_ior, ext_ior         numbers or names, bk7 and air
 *     specular_reflectance     texture, 1
 *     specular_transmittance   texture, 1 */
#include "trace/bsdf/dielectric.h"
#include "trace/bsdf/fresnel.h"

static unsigned flags(const Material *material) {
    (void)material;
    return BSDF_PEAKED | BSDF_TRANSMITS | BSDF_GLASS;
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    const Fresnel boundary = fresnel_dielectric(wo->z, bsdf->material->numbers[DIELECTRIC_IOR]);
    const Mask reflects = u->x < boundary.reflectance;
    const Vector refracted = refract(*wo, (Vector){ZERO, ZERO, splat(1)}, boundary);

    /* Radiance crowds into a denser medium. Importance does not, but its cosine is that of wo. */
    const Float gain =
        mode == RADIANCE ? 1 / sqr(boundary.eta) : lanes_abs(wo->z / boundary.cos_refracted);
    return (BsdfSample){v_where(reflects, mirror(*wo), refracted), ALL_LANES, ALL_LANES,
                        v_where(reflects, bsdf->values[DIELECTRIC_REFLECTANCE],
                                v_scale(bsdf->values[DIELECTRIC_TRANSMITTANCE], gain)),
                        where(reflects, splat(1), boundary.eta)};
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    (void)bsdf, (void)wo;
    return (BsdfSummary){v_splat(WHITE), NO_LANES};
}

const BsdfModel PER_ISA(DIELECTRIC_BSDF) = {{"dielectric"},
                                            read_dielectric,
                                            flags,
                                            .eval = eval_nothing,
                                            .sample = sample,
                                            .summary = summary,
                                            .is_sound = is_sound_dielectric,
                                            .reflectances = 2};
