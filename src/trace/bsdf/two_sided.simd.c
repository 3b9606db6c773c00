/* twosided: the bsdf inside it on both sides, or the second of two on the back. */
#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/material.h"

/* Stored scenes hold these values, so they never change. */
enum { FRONT = 0, BACK = 1 };

enum { LETS_LIGHT_IN = BSDF_TRANSMITS | BSDF_SEE_THROUGH | BSDF_WALKS };

/* Only the front of a nested material is ever seen. */
static const Material *front_of(const Material *material) {
    return material->model == BSDF_TWO_SIDED ? material->nested[FRONT] : material;
}

static void read(Loader *loader, const Element *plugin, Material *material) {
    const Material *front = front_of(read_nested_bsdf(loader, plugin));
    Element *second = next_nested(loader, plugin, "bsdf");
    const Material *back = second ? front_of(read_bsdf(loader, second)) : front;
    if ((front->flags | back->flags) & LETS_LIGHT_IN)
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "a material that lets light in has two sides already, and cannot be in a twosided");
    material->nested[FRONT] = front;
    material->nested[BACK] = back == front ? NULL : back;
}

static bool is_sound(const Material *material) {
    bool sound = has_parts(material, 0, 1) || has_parts(material, 0, 2);
    for (size_t side = 0; side < nested_count(material); side++)
        sound &= material->nested[side]->model != BSDF_TWO_SIDED &&
                 !(material->nested[side]->flags & LETS_LIGHT_IN);
    return sound;
}

/* `w` as the side that wo is on sees it. */
INLINE Vector facing(Vector w, const Vector *wo) {
    return (Vector){w.x, w.y, where(wo->z < 0, -w.z, w.z)};
}

INLINE bool has_own_back(const Bsdf *bsdf) { return bsdf->material->nested[BACK] != NULL; }

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const Vector o = facing(*wo, wo), i = facing(*wi, wo);
    if (!has_own_back(bsdf))
        return bsdf_eval(bsdf->nested[FRONT], o, i, mode);
    return where_value(wo->z < 0, bsdf_eval(bsdf->nested[BACK], o, i, mode),
                       bsdf_eval(bsdf->nested[FRONT], o, i, mode));
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    const Vector o = facing(*wo, wo);
    BsdfSample result = bsdf_sample(bsdf->nested[FRONT], o, *u, mode);
    if (has_own_back(bsdf))
        result = where_sample(wo->z < 0, bsdf_sample(bsdf->nested[BACK], o, *u, mode), result);
    result.wi = facing(result.wi, wo);
    return result;
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    const BsdfSummary front = bsdf_summary(bsdf->nested[FRONT], facing(*wo, wo));
    if (!has_own_back(bsdf))
        return front;
    const BsdfSummary back = bsdf_summary(bsdf->nested[BACK], facing(*wo, wo));
    return (BsdfSummary){v_where(wo->z < 0, back.albedo, front.albedo),
                         select_int(wo->z < 0, back.continuous, front.continuous),
                         where(wo->z < 0, back.alpha, front.alpha)};
}

const BsdfModel PER_ISA(TWO_SIDED_BSDF) = {
    {"twosided"}, read, .eval = eval, .sample = sample, .summary = summary, .is_sound = is_sound};
