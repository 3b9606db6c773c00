/* diffuse: a matte surface, black from behind.
 *     reflectance   texture, 0.5 */
#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/warp.h"

static void read(Loader *loader, const Element *plugin, Material *material) {
    material->textures[DIFFUSE_REFLECTANCE] = get_reflectance(loader, plugin, "reflectance", 0.5f);
}

static bool is_sound(const Material *material) { return has_parts(material, 1, 0); }

static unsigned flags(const Material *material) {
    (void)material;
    return BSDF_CONTINUOUS;
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const Spectrum f = v_scale(bsdf->values[DIFFUSE_REFLECTANCE], splat(1 / PI));
    return reflection_value(f, wi->z * (1 / PI), wo, wi, mode);
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    (void)bsdf, (void)mode;
    return reflection_sample(wo, cosine_direction(*u), NO_LANES, V_ZERO);
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    return (BsdfSummary){v_only(wo->z > 0, bsdf->values[DIFFUSE_REFLECTANCE]), ALL_LANES, splat(1)};
}

static void keep_lobes(Bsdf *bsdf, bool diffuse) {
    if (!diffuse)
        bsdf->values[DIFFUSE_REFLECTANCE] = V_ZERO;
}

const BsdfModel PER_ISA(DIFFUSE_BSDF) = {{"diffuse"},
                                         read,
                                         flags,
                                         .eval = eval,
                                         .sample = sample,
                                         .summary = summary,
                                         .is_sound = is_sound,
                                         .keep_lobes = keep_lobes,
                                         .reflectances = 1};
