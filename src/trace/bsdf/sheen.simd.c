/* sheen: glTF's velvet alone, for the top of a layered bsdf. Its fibres have the distribution of
 * Estevez and Kulla (2017), and the visibility of Neubelt and Pettineo (2013).
 *     color       texture, 1
 *     roughness   texture, 0.5 */
#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/material.h"
#include "trace/bsdf/warp.h"

static const float SMOOTHEST = 0.3f; /* A smoother sheen would gain energy at the rim. */

static void read(Loader *loader, const Element *plugin, Material *material) {
    material->textures[LAYER_WEIGHT] = get_reflectance(loader, plugin, "color", 1);
    material->textures[LAYER_ROUGHNESS] = get_scalar_texture(loader, plugin, "roughness", 0.5f);
}

static bool is_sound(const Material *material) { return has_parts(material, 2, 0); }

static unsigned flags(const Material *material) {
    (void)material;
    return BSDF_CONTINUOUS | BSDF_PEAKED;
}

INLINE Float roughness(const Bsdf *bsdf) {
    return at_least(as_share(bsdf->values[LAYER_ROUGHNESS]), SMOOTHEST);
}

/* Of white fibres. It is a least-squares fit to the integral of eval(). */
INLINE Float albedo(const Bsdf *bsdf, Float cosine) {
    const Float per_r = 1 / roughness(bsdf);
    return at_most((0.233f + 0.336f * per_r) * lanes_exp(cosine * (0.065f - 1.466f * per_r)), 1);
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const Vector h = v_add(*wo, *wi);
    const Float per_alpha = 1 / sqr(roughness(bsdf)),
                sin2 = at_least((sqr(h.x) + sqr(h.y)) / v_dot(h, h), 1e-6f);
    const Float D = (2 + per_alpha) * lanes_exp(per_alpha / 2 * lanes_log(sin2)) / (2 * PI),
                V = 1 / (4 * (wo->z + wi->z - wo->z * wi->z));
    return reflection_value(v_scale(bsdf->values[LAYER_WEIGHT], D * V), splat(1 / (2 * PI)), wo, wi,
                            mode);
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    (void)bsdf, (void)mode;
    return reflection_sample(wo, cone_direction(splat(1), *u), NO_LANES, V_ZERO);
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    const Spectrum colour = v_only(wo->z > 0, bsdf->values[LAYER_WEIGHT]);
    return (BsdfSummary){v_scale(colour, albedo(bsdf, splat(0.6f))), ALL_LANES, splat(1),
                         v_largest(colour) * albedo(bsdf, lanes_abs(wo->z))};
}

const BsdfModel PER_ISA(SHEEN_BSDF) = {{"sheen"},
                                       read,
                                       flags,
                                       .eval = eval,
                                       .sample = sample,
                                       .summary = summary,
                                       .is_sound = is_sound,
                                       .reflectances = 1};
