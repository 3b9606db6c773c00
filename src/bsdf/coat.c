#include "bsdf/coat.h"

#include "bsdf/fresnel.h"

enum { FACET_STEPS = 32, SMOOTH_STEPS = 4096 };

typedef struct {
    float reflected, transmitted;
} Split;

/* What leaves a rough boundary after meeting one facet. */
static Split rough_split(const Facets *facets, float ior, float cosine) {
    const Vec3 w = {safe_sqrt(1 - cosine * cosine), 0, cosine};
    Split sum = {0};
    float seen = 0;
    for (int i = 0; i < FACET_STEPS * FACET_STEPS; i++) {
        /* A Fibonacci lattice. */
        const Vec2 u = {((float)i + 0.5f) / (FACET_STEPS * FACET_STEPS),
                        (float)fmod(i * 0.6180339887498949, 1)};
        const Vec3 m = facet_sample(facets, w, u);
        if (!(dot(w, m) > 0))
            continue;
        const float weight = dot(w, m) / facet_sample_ratio(facets, w, m);
        const Boundary boundary = dielectric_boundary(dot(w, m), ior);
        const Vec3 mirrored = reflect(w, m), refracted = refract(w, m, boundary);
        seen += weight;
        if (mirrored[Z] > 0)
            sum.reflected += weight * boundary.reflectance * facet_visibility(facets, mirrored);
        if (refracted[Z] < 0)
            sum.transmitted +=
                weight * (1 - boundary.reflectance) * facet_visibility(facets, refracted);
    }
    return (Split){sum.reflected / seen, sum.transmitted / seen};
}

static float smooth_diffuse_reflectance(float ior) {
    double sum = 0;
    for (int i = 0; i < SMOOTH_STEPS; i++)
        sum += dielectric_boundary(sqrtf(((float)i + 0.5f) / SMOOTH_STEPS), ior).reflectance;
    return (float)(sum / SMOOTH_STEPS);
}

void coat_tabulate(Coat *coat) {
    if (coat->facets.kind == ROUGHNESS_NONE) {
        coat->internal_reflectance = smooth_diffuse_reflectance(1 / coat->ior);
        return;
    }
    /* Plain means over the table's angles, as in Mitsuba, so that colours agree with it. */
    float entering = 0, returned = 0;
    for (int i = 0; i < COAT_ANGLES; i++) {
        const float cosine = max_f((float)i / (COAT_ANGLES - 1), 1e-4f),
                    weight = 2 * cosine / COAT_ANGLES;
        const Split outside = rough_split(&coat->facets, coat->ior, cosine);
        coat->transmittance[i] = coat->lossless ? 1 - outside.reflected : outside.transmitted;
        entering += weight * coat->transmittance[i];
        returned += weight * rough_split(&coat->facets, 1 / coat->ior, cosine).reflected;
    }
    coat->internal_reflectance = coat->lossless ? 1 - entering / square(coat->ior) : returned;
}

float coat_transmittance(const Coat *coat, float cosine) {
    if (coat->facets.kind == ROUGHNESS_NONE)
        return 1 - dielectric_boundary(cosine, coat->ior).reflectance;
    const float place = clamp_f(cosine, 0, 1) * (COAT_ANGLES - 1);
    const int below = clamp_i((int)place, 0, COAT_ANGLES - 2);
    const float *pair = coat->transmittance + below;
    return pair[0] + (pair[1] - pair[0]) * (place - (float)below);
}
