/* layered: the first bsdf inside it, a clearcoat or a sheen, over the second. The second is dimmed
 * by what the first covers of it from either direction, whichever is more. */
#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/material.h"
#include "trace/bsdf/warp.h"

static bool is_layer(const Material *material) {
    while (material->nested[0] && !material->nested[1] && material->model != BSDF_MASK)
        material = material->nested[0];
    return material->model == BSDF_CLEARCOAT || material->model == BSDF_SHEEN;
}

static void read(Loader *loader, const Element *plugin, Material *material) {
    material->nested[LAYERED_TOP] = read_weighed_bsdf(loader, plugin);
    material->nested[LAYERED_BASE] = read_weighed_bsdf(loader, plugin);
    if (!is_layer(material->nested[LAYERED_TOP]))
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "the first bsdf in a layered one must be a clearcoat or a sheen");
}

static bool is_sound(const Material *material) {
    return has_parts(material, 0, 2) && is_layer(material->nested[LAYERED_TOP]) &&
           !(material->nested[LAYERED_BASE]->flags & BSDF_WALKS);
}

INLINE Float cover(const Bsdf *bsdf, const Vector *w) {
    return bsdf_summary(bsdf->nested[LAYERED_TOP], *w).cover;
}

/* A faint layer may still have all the highlights. */
INLINE Float top_chance(Float covered) { return only(covered > 0, 0.1f + 0.8f * covered); }

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const BsdfValue top = bsdf_eval(bsdf->nested[LAYERED_TOP], *wo, *wi, mode),
                    base = bsdf_eval(bsdf->nested[LAYERED_BASE], *wo, *wi, mode);
    const Float covered = cover(bsdf, wo);
    return (BsdfValue){v_add_scaled(top.value, base.value, 1 - lanes_max(covered, cover(bsdf, wi))),
                       base.pdf + (top.pdf - base.pdf) * top_chance(covered)};
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *numbers,
                         TransportMode mode) {
    const Float covered = cover(bsdf, wo), chance = top_chance(covered);
    Point2 u = *numbers;
    const Mask on_top = choose(chance, &u.x);
    BsdfSample base = bsdf_sample(bsdf->nested[LAYERED_BASE], *wo, u, mode);
    if (any(base.is_delta))
        base.delta_weight = v_scale(base.delta_weight,
                                    (1 - lanes_max(covered, cover(bsdf, &base.wi))) / (1 - chance));
    return where_sample(on_top, bsdf_sample(bsdf->nested[LAYERED_TOP], *wo, u, mode), base);
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    const BsdfSummary top = bsdf_summary(bsdf->nested[LAYERED_TOP], *wo),
                      base = bsdf_summary(bsdf->nested[LAYERED_BASE], *wo);
    const Mask is_there = top.cover > 0;
    return (BsdfSummary){v_add_scaled(top.albedo, base.albedo, 1 - v_largest(top.albedo)),
                         is_there | base.continuous,
                         where(is_there, lanes_min(top.alpha, base.alpha), base.alpha)};
}

static Spectrum pass(const Bsdf *bsdf, const Vector *wo) {
    const Vector onward = v_negate(*wo);
    return v_scale(bsdf_pass(bsdf->nested[LAYERED_BASE], *wo),
                   1 - lanes_max(cover(bsdf, wo), cover(bsdf, &onward)));
}

const BsdfModel PER_ISA(LAYERED_BSDF) = {
    {"layered"},        read,         .eval = eval,        .sample = sample,
    .summary = summary, .pass = pass, .is_sound = is_sound};
