/* Uniform numbers to points and directions. */
#pragma once

#include "base/vector.h"

/* The cosine and sine of a fraction of a turn, from 0 to 1. Good to 1e-6, and quicker than libm. */
static inline Vec2 on_circle(float turn) {
    const float half = PI * (turn - 0.5f),
                h2 = half * half; /* Half the angle, from the far side. */
    const float s =
        half * (1 + h2 * (-1.f / 6 +
                          h2 * (1.f / 120 +
                                h2 * (-1.f / 5040 + h2 * (1.f / 362880 - h2 * (1.f / 39916800))))));
    const float c =
        1 + h2 * (-1.f / 2 +
                  h2 * (1.f / 24 +
                        h2 * (-1.f / 720 + h2 * (1.f / 40320 +
                                                 h2 * (-1.f / 3628800 + h2 * (1.f / 479001600))))));
    return (Vec2){s * s - c * c, -2 * s * c};
}

/* The direction at this angle from +Z, and this fraction of a turn about it. */
static inline Vec3 spherical(float sine, float cosine, float turn) {
    const Vec2 around = on_circle(turn);
    return (Vec3){sine * around.x, sine * around.y, cosine};
}

/* Density cos / pi. */
static inline Vec3 cosine_direction(Vec2 u) { return spherical(sqrtf(u.x), sqrtf(1 - u.x), u.y); }

/* Uniform in the cone around +Z where 1 - cos is below `depth`. Density 1 / (2 pi depth). */
static inline Vec3 cone_direction(float depth, Vec2 u) {
    const float drop = u.x * depth;
    return spherical(safe_sqrt(drop * (2 - drop)), 1 - drop, u.y);
}

/* The barycentric weights of a triangle's second and third corners, uniform by area. */
static inline Vec2 triangle_point(Vec2 u) {
    const float root = sqrtf(u.x);
    return (Vec2){root * (1 - u.y), root * u.y};
}
