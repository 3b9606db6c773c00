/* dielectric: smooth glass.
 *     int_ior, ext_ior         numbers or names, bk7 and air
 *     specular_reflectance     texture, 1
 *     specular_transmittance   texture, 1 */
#include "bsdf/bsdf.h"
#include "bsdf/fresnel.h"
#include "bsdf/ior.h"

enum { REFLECTANCE, TRANSMITTANCE };
enum { IOR };

static void read(Loader *loader, const Element *plugin, Material *material) {
    material->numbers[IOR] = get_relative_ior(loader, plugin, "bk7");
    material->textures[REFLECTANCE] = get_texture(loader, plugin, "specular_reflectance", WHITE);
    material->textures[TRANSMITTANCE] =
        get_texture(loader, plugin, "specular_transmittance", WHITE);
}

static unsigned flags(const Material *material) {
    (void)material;
    return BSDF_PEAKED | BSDF_TRANSMITS;
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    (void)bsdf, (void)wo, (void)wi, (void)mode;
    return NO_SCATTERING;
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    const Fresnel boundary = fresnel_dielectric(wo->z, bsdf->material->numbers[IOR]);
    const Mask reflects = u->x < boundary.reflectance;
    const Vector refracted = refract(*wo, (Vector){ZERO, ZERO, splat(1)}, boundary);

    /* Radiance crowds into a denser medium. Importance does not, but its cosine is that of wo. */
    const Float gain =
        mode == RADIANCE ? 1 / sqr(boundary.eta) : lanes_abs(wo->z / boundary.cos_refracted);
    return (BsdfSample){
        v_where(reflects, mirror(*wo), refracted), ALL_LANES, ALL_LANES,
        v_where(reflects, bsdf->values[REFLECTANCE], v_scale(bsdf->values[TRANSMITTANCE], gain)),
        where(reflects, splat(1), boundary.eta)};
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    (void)bsdf, (void)wo;
    return (BsdfSummary){v_splat(WHITE), NO_LANES};
}

const BsdfModel PER_ISA(DIELECTRIC_BSDF) = {
    {"dielectric"}, read, flags, .eval = eval, .sample = sample, .summary = summary};
