#include "trace/bsdf/coat.h"

enum { ROUGH_STEPS = 1024, SMOOTH_STEPS = 4096 };

typedef struct {
    float reflected, transmitted;
} Split;

/* What leaves a rough boundary after meeting one microfacet, over a Fibonacci lattice. */
static Split rough_split(const Microfacets *facets, float ior, float cosine) {
    const Vector w = v_splat((Vec3){safe_sqrt(1 - cosine * cosine), 0, cosine});
    Float seen = ZERO, reflected = ZERO, transmitted = ZERO;
    for (uint32_t first = 0; first < ROUGH_STEPS; first += LANES) {
        const UInt i = first + lane_numbers();
        const Point2 u = {(to_float((Int)i) + 0.5f) / ROUGH_STEPS,
                          to_float((Int)(i * 0x9E3779B9u >> 8)) * 0x1p-24f};
        const Vector m = microfacet_sample(facets, w, u);
        const Float facing = v_dot(w, m);
        const Float weight = only(facing > 0, facing / microfacet_pdf_over_d(facets, w, m));
        const Fresnel boundary = fresnel_dielectric(facing, ior);
        const Vector mirrored = reflect(w, m), refracted = refract(w, m, boundary);
        seen += weight;
        reflected += only((facing > 0) & (mirrored.z > 0),
                          weight * boundary.reflectance * smith_g1(facets, mirrored));
        transmitted += only((facing > 0) & (refracted.z < 0),
                            weight * (1 - boundary.reflectance) * smith_g1(facets, refracted));
    }
    const Vec3 sums = sum_lanes4(reflected, transmitted, seen, ZERO);
    return (Split){sums[0] / sums[2], sums[1] / sums[2]};
}

static float smooth_diffuse_reflectance(float ior) {
    Float sum = ZERO;
    for (uint32_t first = 0; first < SMOOTH_STEPS; first += LANES) {
        const Float u = (to_float((Int)(first + lane_numbers())) + 0.5f) / SMOOTH_STEPS;
        sum += fresnel_dielectric(lanes_sqrt(u), ior).reflectance;
    }
    return sum_lanes4(sum, ZERO, ZERO, ZERO)[0] / SMOOTH_STEPS;
}

void coat_tabulate(CoatKind kind, Coat *coat) {
    const Microfacets own = microfacets_of((float)kind.distribution, splat(kind.alpha),
                                           splat(kind.alpha)),
                      *facets = &own;
    const float ior = kind.ior;
    const bool lossless = kind.is_lossless;
    if (facets->kind == SMOOTH) {
        coat->internal_reflectance = smooth_diffuse_reflectance(1 / ior);
        return;
    }
    /* Plain means over the table's angles, as in Mitsuba, so that colours agree with it. */
    float entering = 0, returned = 0;
    for (int i = 0; i < COAT_ANGLES; i++) {
        const float cosine = max_f((float)i / (COAT_ANGLES - 1), 1e-4f),
                    weight = 2 * cosine / COAT_ANGLES;
        const Split outside = rough_split(facets, ior, cosine);
        coat->transmittance[i] = lossless ? 1 - outside.reflected : outside.transmitted;
        entering += weight * coat->transmittance[i];
        returned += weight * rough_split(facets, 1 / ior, cosine).reflected;
    }
    coat->mean_transmittance = 0;
    for (int i = 1; i < COAT_ANGLES; i++)
        coat->mean_transmittance += (coat->transmittance[i - 1] + coat->transmittance[i]) *
                                    ((float)i - 0.5f) / square(COAT_ANGLES - 1);
    coat->internal_reflectance = lossless ? 1 - entering / square(ior) : returned;
}
