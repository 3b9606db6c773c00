/* roughdielectric: frosted glass (Walter et al. 2007). It has dielectric's parameters, and:
 *     distribution   beckmann or ggx
 *     alpha          texture, 0.1; or alpha_u and alpha_v */
#include "trace/bsdf/dielectric.h"
#include "trace/bsdf/microfacet.h"

/* After dielectric's. Stored scenes hold these values, so they never change. */
enum { ALPHA_U = 2, ALPHA_V = 3 };
enum { DISTRIBUTION = 1 };

static void read(Loader *loader, const Element *plugin, Material *material) {
    read_dielectric(loader, plugin, material);
    material->numbers[DISTRIBUTION] = read_roughness(loader, plugin, material->textures + ALPHA_U);
    if (material->numbers[DIELECTRIC_IOR] == 1)
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "\"int_ior\" and \"ext_ior\" must differ");
}

static bool is_sound(const Material *material) {
    const float *numbers = material->numbers;
    return (has_parts(material, ALPHA_U + 1, 0) || has_parts(material, ALPHA_V + 1, 0)) &&
           is_choice(numbers[DISTRIBUTION], BECKMANN, GGX) &&
           is_relative_ior(numbers[DIELECTRIC_IOR]) && numbers[DIELECTRIC_IOR] != 1;
}

static unsigned flags(const Material *material) {
    return BSDF_CONTINUOUS | BSDF_PEAKED | BSDF_TRANSMITS |
           (material->textures[ALPHA_V] ? BSDF_NEEDS_TANGENTS : 0);
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const float *numbers = bsdf->material->numbers;
    const Microfacets facets = textured_microfacets(bsdf, numbers[DISTRIBUTION], ALPHA_U);
    const Boundary b = boundary_eval(&facets, numbers[DIELECTRIC_IOR], *wo, *wi, mode);
    const Float share = where(b.reflects, b.fresnel.reflectance, 1 - b.fresnel.reflectance);
    const Spectrum tint = v_where(b.reflects, bsdf->values[DIELECTRIC_REFLECTANCE],
                                  bsdf->values[DIELECTRIC_TRANSMITTANCE]);
    return (BsdfValue){v_scale(tint, share * b.value), share * b.pdf};
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    (void)mode;
    const float *numbers = bsdf->material->numbers;
    const Microfacets facets = textured_microfacets(bsdf, numbers[DISTRIBUTION], ALPHA_U);
    const Vector m = microfacet_sample(&facets, as_from_above(*wo, *wo), *u);
    const Fresnel fresnel = fresnel_dielectric(v_dot(*wo, m), numbers[DIELECTRIC_IOR]);
    return boundary_sample(*wo, m, fresnel, third_number(*u) < fresnel.reflectance);
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    (void)wo;
    return (BsdfSummary){v_lerp(bsdf->values[DIELECTRIC_TRANSMITTANCE],
                                bsdf->values[DIELECTRIC_REFLECTANCE], splat(0.1f)),
                         ALL_LANES, least_alpha(textured_microfacets(bsdf, GGX, ALPHA_U))};
}

const BsdfModel PER_ISA(ROUGH_DIELECTRIC_BSDF) = {{"roughdielectric"},
                                                  read,
                                                  flags,
                                                  .eval = eval,
                                                  .sample = sample,
                                                  .summary = summary,
                                                  .is_sound = is_sound,
                                                  .reflectances = 2};
