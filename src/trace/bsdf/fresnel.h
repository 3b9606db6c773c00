/* Reflection and refraction of unpolarised light at a smooth boundary. */
#pragma once

#include "base/math/lanes_math.h"

typedef struct {
    Float reflectance;
    Float eta;           /* The far side's index over the near side's. */
    Float cos_refracted; /* Its sign is opposite to that of the incident cosine. */
} Fresnel;

/* `ior` is inside over outside, and a negative cosine arrives from inside. */
INLINE Fresnel fresnel_dielectric(Float cosine, float ior) {
    const Mask outside = cosine >= 0;
    const Float eta = where(outside, splat(ior), splat(1 / ior)), cos_i = lanes_abs(cosine);
    const Float per_eta2 = where(outside, splat(1 / square(ior)), splat(square(ior)));
    const Float cos_t = sqrt_or_zero(1 - (1 - cos_i * cos_i) * per_eta2);
    const Float s = (cos_i - eta * cos_t) / (cos_i + eta * cos_t);
    const Float p = (cos_t - eta * cos_i) / (cos_t + eta * cos_i);
    return (Fresnel){where(cos_t > 0, (s * s + p * p) * 0.5f, splat(1)), eta,
                     -with_sign(cos_t, cosine)};
}

/* In Schlick's approximation, how far the reflectance is from its value head on to 1. */
INLINE Float schlick_weight(Float cosine) {
    const Float x = lanes_clamp(1 - lanes_abs(cosine), 0, 1);
    return sqr(sqr(x)) * x;
}

/* For the complex index eta + i k. */
INLINE Float fresnel_complex(Float cosine, Float eta, Float k) {
    const Float cos2 = cosine * cosine, sin2 = 1 - cos2;
    const Float real = eta * eta - k * k - sin2;
    const Float modulus = lanes_sqrt(real * real + 4 * sqr(eta * k));
    const Float cross_term = 2 * cosine * sqrt_or_zero((modulus + real) * 0.5f);
    const Float s = divide_or_zero(modulus + cos2 - cross_term, modulus + cos2 + cross_term);
    const Float base = modulus * cos2 + sin2 * sin2;
    return s * (1 + divide_or_zero(base - cross_term * sin2, base + cross_term * sin2)) * 0.5f;
}

INLINE Spectrum fresnel_conductor(Float cosine, Spectrum eta, Spectrum k) {
    return (Spectrum){fresnel_complex(cosine, eta.x, k.x), fresnel_complex(cosine, eta.y, k.y),
                      fresnel_complex(cosine, eta.z, k.z)};
}

/* About the normal +Z. */
INLINE Vector mirror(Vector w) { return (Vector){-w.x, -w.y, w.z}; }

INLINE Vector reflect(Vector w, Vector normal) {
    return v_sub(v_scale(normal, 2 * v_dot(w, normal)), w);
}

INLINE Vector refract(Vector w, Vector normal, Fresnel boundary) {
    const Float ratio = 1 / boundary.eta;
    return v_sub(v_scale(normal, v_dot(w, normal) * ratio + boundary.cos_refracted),
                 v_scale(w, ratio));
}
