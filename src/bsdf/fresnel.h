/* Reflection and refraction of unpolarised light at a smooth boundary. */
#pragma once

#include "base/vector.h"

typedef struct {
    float reflectance;
    float eta;           /* The far side's index over the near side's. */
    float cos_refracted; /* Its sign is opposite to that of the incident cosine. */
} Boundary;

/* `ior` is inside over outside, and a negative cosine arrives from inside. */
static inline Boundary dielectric_boundary(float cosine, float ior) {
    const float eta = cosine >= 0 ? ior : 1 / ior, cos_i = fabsf(cosine);
    const float cos_t = safe_sqrt(1 - (1 - cos_i * cos_i) / (eta * eta));
    if (cos_t == 0)
        return (Boundary){1, eta, 0};
    const float s = (cos_i - eta * cos_t) / (cos_i + eta * cos_t);
    const float p = (cos_t - eta * cos_i) / (cos_t + eta * cos_i);
    return (Boundary){(s * s + p * p) / 2, eta, -copysignf(cos_t, cosine)};
}

static inline Vec3 reflect(Vec3 w, Vec3 normal) { return 2 * dot(w, normal) * normal - w; }

static inline Vec3 refract(Vec3 w, Vec3 normal, Boundary boundary) {
    return normal * (dot(w, normal) / boundary.eta + boundary.cos_refracted) - w / boundary.eta;
}

/* For the complex index eta + i k. */
static inline Rgb conductor_reflectance(float cosine, Rgb eta, Rgb k) {
    const float cos2 = cosine * cosine, sin2 = 1 - cos2;
    const Rgb real = eta * eta - k * k - sin2;
    const Rgb modulus = sqrt3(real * real + 4 * eta * eta * k * k);
    const Rgb cross_term = 2 * cosine * sqrt3((modulus + real) / 2);
    const Rgb s = safe_divide(modulus + cos2 - cross_term, modulus + cos2 + cross_term);
    const Rgb base = modulus * cos2 + sin2 * sin2;
    return s * (1 + safe_divide(base - cross_term * sin2, base + cross_term * sin2)) / 2;
}
