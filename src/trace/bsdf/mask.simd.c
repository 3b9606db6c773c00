/* mask: the bsdf inside it, with holes.
 *     opacity   texture, 0.5 */
#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/material.h"

static void read(Loader *loader, const Element *plugin, Material *material) {
    material->textures[MASK_OPACITY] = get_scalar_texture(loader, plugin, "opacity", 0.5f);
    material->nested[0] = read_weighed_bsdf(loader, plugin);
}

static bool is_sound(const Material *material) {
    return has_parts(material, 1, 1) && !(material->nested[0]->flags & BSDF_WALKS);
}

static unsigned flags(const Material *material) {
    (void)material;
    return BSDF_SEE_THROUGH;
}

INLINE Float opacity(const Bsdf *bsdf) { return as_share(bsdf->values[MASK_OPACITY]); }

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const BsdfValue inner = bsdf_eval(bsdf->nested[0], *wo, *wi, mode);
    return (BsdfValue){v_scale(inner.value, opacity(bsdf)), inner.pdf};
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    BsdfSample inner = bsdf_sample(bsdf->nested[0], *wo, *u, mode);
    inner.delta_weight = v_scale(inner.delta_weight, opacity(bsdf));
    return inner;
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    const BsdfSummary inner = bsdf_summary(bsdf->nested[0], *wo);
    return (BsdfSummary){v_scale(inner.albedo, opacity(bsdf)), inner.continuous, inner.alpha};
}

static Spectrum pass(const Bsdf *bsdf, const Vector *wo) {
    return v_lerp(v_splat(WHITE), bsdf_pass(bsdf->nested[0], *wo), opacity(bsdf));
}

const BsdfModel PER_ISA(MASK_BSDF) = {{"mask"},
                                      read,
                                      flags,
                                      .eval = eval,
                                      .sample = sample,
                                      .summary = summary,
                                      .pass = pass,
                                      .is_sound = is_sound};
