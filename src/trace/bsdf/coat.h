/* How much light a clear coat lets through to the body beneath it. */
#pragma once

#include "trace/bsdf/fresnel.h"
#include "trace/bsdf/microfacet.h"

enum { COAT_ANGLES = 64 };

typedef struct {
    float transmittance[COAT_ANGLES]; /* Of a rough coat, at even steps of the cosine. */
    float mean_transmittance;         /* Of a rough coat, for diffuse light from outside. */
    float internal_reflectance;       /* Of the body's diffuse light, back into the body. */
} Coat;

#define coat_tabulate PER_ISA(coat_tabulate)
void coat_tabulate(CoatKind kind, Coat *coat);

INLINE Float coat_transmittance(const Coat *coat, MicrofacetKind kind, float ior, Float cosine) {
    if (kind == SMOOTH)
        return 1 - fresnel_dielectric(cosine, ior).reflectance;
    const Float place = lanes_clamp(cosine, 0, 1) * (COAT_ANGLES - 1);
    const Int below = to_int(at_most(place, COAT_ANGLES - 2));
    const Float low = gather_of_64(coat->transmittance, below),
                high = gather_of_64(coat->transmittance, below + 1);
    return low + (high - low) * (place - to_float(below));
}
