#include "trace/bsdf/phase.h"

#include "trace/bsdf/warp.h"

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    (void)wo, (void)mode;
    const Float g = bsdf->values[0].x;
    const Float distance2 = sqr(wi->x) + sqr(wi->y) + sqr(wi->z + g);
    const Float p = (1 - g * g) / (4 * PI * distance2 * lanes_sqrt(distance2));
    return (BsdfValue){v_fill(p), p};
}

/* The inverse of its distribution, multiplied out so that it holds at g = 0 too. */
static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    (void)wo, (void)mode;
    const Float g = bsdf->values[0].x;
    const Float rise =
        2 * sqr(1 + g) * u->x * (1 - g + g * u->x) / sqr(1 - g + 2 * g * u->x); /* 1 + cos */
    return (BsdfSample){spherical(sqrt_or_zero(rise * (2 - rise)), 1 - rise, u->y), ALL_LANES,
                        NO_LANES, V_ZERO, splat(1)};
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    (void)bsdf, (void)wo;
    return (BsdfSummary){v_splat(WHITE), ALL_LANES, splat(1)};
}

void phase_at(const Float *g, Bsdf *node) {
    static const BsdfModel PHASE = {.eval = eval, .sample = sample, .summary = summary};
    node->model = &PHASE;
    node->material = NULL;
    node->values[0].x = *g;
}
