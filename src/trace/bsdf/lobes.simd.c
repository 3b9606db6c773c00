/* A material with some of its lobes left out, for a pass. */
#include "trace/bsdf/bsdf.h"

/* A black node is sampled as before, so that a blend of it keeps its densities. */
static const BsdfModel *own_model(const Bsdf *bsdf) { return BSDFS[bsdf->material->model]; }

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    return (BsdfValue){V_ZERO, own_model(bsdf)->eval(bsdf, wo, wi, mode).pdf};
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    BsdfSample own = own_model(bsdf)->sample(bsdf, wo, u, mode);
    own.delta_weight = V_ZERO;
    return own;
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    return own_model(bsdf)->summary(bsdf, wo);
}

static Spectrum pass(const Bsdf *bsdf, const Vector *wo) { return own_model(bsdf)->pass(bsdf, wo); }

void bsdf_blacken(Bsdf *node) {
    static const BsdfModel BLACKENED = {
        .eval = eval, .sample = sample, .summary = summary, .pass = pass};
    node->model = &BLACKENED;
}

void bsdf_keep_lobes(Bsdf *nodes, bool diffuse) {
    for (Bsdf *node = nodes; node < nodes + nodes->material->nodes; node++) {
        if (node->model->keep_lobes)
            node->model->keep_lobes(node, diffuse);
        else if (diffuse && nested_count(node->material) == 0)
            bsdf_blacken(node);
    }
}
