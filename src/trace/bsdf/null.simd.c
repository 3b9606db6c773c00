/* null: no surface at all, such as the bounds of a fog. */
#include "trace/bsdf/bsdf.h"

static void read(Loader *loader, const Element *plugin, Material *material) {
    (void)loader, (void)plugin, (void)material;
}

static bool is_sound(const Material *material) { return has_parts(material, 0, 0); }

static unsigned flags(const Material *material) {
    (void)material;
    return BSDF_SEE_THROUGH;
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    (void)bsdf, (void)u, (void)mode;
    return (BsdfSample){*wo, NO_LANES, ALL_LANES, V_ZERO, splat(1)};
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    (void)bsdf, (void)wo;
    return (BsdfSummary){V_ZERO, NO_LANES, splat(1)};
}

static Spectrum pass(const Bsdf *bsdf, const Vector *wo) {
    (void)bsdf, (void)wo;
    return v_splat(WHITE);
}

const BsdfModel PER_ISA(NULL_BSDF) = {{"null"},
                                      read,
                                      flags,
                                      .eval = eval_nothing,
                                      .sample = sample,
                                      .summary = summary,
                                      .pass = pass,
                                      .is_sound = is_sound};
