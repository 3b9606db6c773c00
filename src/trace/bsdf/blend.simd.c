/* blendbsdf: a mixture of the two bsdfs inside it.
 *     weight   texture: the share of the second */
#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/material.h"
#include "trace/bsdf/warp.h"

static void read(Loader *loader, const Element *plugin, Material *material) {
    if (!find_property(loader, plugin, "weight"))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "a blendbsdf needs a \"weight\"");
    material->textures[BLEND_WEIGHT] = get_scalar_texture(loader, plugin, "weight", 0);
    material->nested[0] = read_weighed_bsdf(loader, plugin);
    material->nested[1] = read_weighed_bsdf(loader, plugin);
}

static bool is_sound(const Material *material) {
    return has_parts(material, 1, 2) &&
           !((material->nested[0]->flags | material->nested[1]->flags) & BSDF_WALKS);
}

INLINE Float weight(const Bsdf *bsdf) { return as_share(bsdf->values[BLEND_WEIGHT]); }

/* The chance of sampling the second. Light that passes straight on is not sampled here. */
INLINE Float second_chance(const Bsdf *bsdf, const Vector *wo) {
    const Float w = weight(bsdf);
    if (!(bsdf->material->flags & BSDF_SEE_THROUGH))
        return w;
    const Float first = (1 - w) * at_least(1 - v_mean(bsdf_pass(bsdf->nested[0], *wo)), 0),
                second = w * at_least(1 - v_mean(bsdf_pass(bsdf->nested[1], *wo)), 0);
    return divide_or_zero(second, first + second);
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const BsdfValue first = bsdf_eval(bsdf->nested[0], *wo, *wi, mode),
                    second = bsdf_eval(bsdf->nested[1], *wo, *wi, mode);
    return (BsdfValue){v_lerp(first.value, second.value, weight(bsdf)),
                       first.pdf + (second.pdf - first.pdf) * second_chance(bsdf, wo)};
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *numbers,
                         TransportMode mode) {
    const Float w = weight(bsdf), chance = second_chance(bsdf, wo);
    Point2 u = *numbers;
    const Mask second = choose(chance, &u.x);
    BsdfSample result = where_sample(second, bsdf_sample(bsdf->nested[1], *wo, u, mode),
                                     bsdf_sample(bsdf->nested[0], *wo, u, mode));
    result.delta_weight =
        v_scale(result.delta_weight, where(second, w / chance, (1 - w) / (1 - chance)));
    return result;
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    const BsdfSummary first = bsdf_summary(bsdf->nested[0], *wo),
                      second = bsdf_summary(bsdf->nested[1], *wo);
    const Float w = weight(bsdf);
    return (BsdfSummary){
        v_lerp(first.albedo, second.albedo, w),
        (first.continuous & (w < 1)) | (second.continuous & (w > 0)),
        lanes_min(where(w < 1, first.alpha, splat(1)), where(w > 0, second.alpha, splat(1)))};
}

static Spectrum pass(const Bsdf *bsdf, const Vector *wo) {
    return v_lerp(bsdf_pass(bsdf->nested[0], *wo), bsdf_pass(bsdf->nested[1], *wo), weight(bsdf));
}

const BsdfModel PER_ISA(BLEND_BSDF) = {
    {"blendbsdf"},      read,         .eval = eval,        .sample = sample,
    .summary = summary, .pass = pass, .is_sound = is_sound};
