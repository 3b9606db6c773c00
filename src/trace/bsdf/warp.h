/* Uniform numbers to choices, points and directions. */
#pragma once

#include "base/math/lanes_math.h"

/* True with this probability. `*u` is stretched to be uniform again. */
INLINE Mask choose(Float probability, Float *u) {
    const Mask chosen = *u < probability;
    *u = at_most(where(chosen, *u, *u - probability) / where(chosen, probability, 1 - probability),
                 BELOW_ONE);
    return chosen;
}

/* One more uniform number, from the bits of two. It is not stratified. */
INLINE Float third_number(Point2 u) {
    UInt v = (UInt)u.x * 0x9E3779B9u + (UInt)u.y;
    v = (v ^ v >> 16) * 0x21F0AAADu;
    return to_float((Int)((v ^ v >> 15) * 0x735A2D97u >> 8)) * 0x1p-24f;
}

/* The cosine and sine of a fraction of a turn, from 0 to 1. Good to 1e-6. */
INLINE Point2 on_circle(Float turn) {
    const Float half = PI * (turn - 0.5f),
                h2 = half * half; /* Half the angle, from the far side. */
    const Float s =
        half * (1 + h2 * (-1.f / 6 +
                          h2 * (1.f / 120 +
                                h2 * (-1.f / 5040 + h2 * (1.f / 362880 - h2 * (1.f / 39916800))))));
    const Float c =
        1 + h2 * (-1.f / 2 +
                  h2 * (1.f / 24 +
                        h2 * (-1.f / 720 + h2 * (1.f / 40320 +
                                                 h2 * (-1.f / 3628800 + h2 * (1.f / 479001600))))));
    return (Point2){s * s - c * c, -2 * s * c};
}

/* The direction at this angle from +Z, and this fraction of a turn about it. */
INLINE Vector spherical(Float sine, Float cosine, Float turn) {
    const Point2 around = on_circle(turn);
    return (Vector){sine * around.x, sine * around.y, cosine};
}

/* Density cos / pi. */
INLINE Vector cosine_direction(Point2 u) {
    return spherical(lanes_sqrt(u.x), lanes_sqrt(1 - u.x), u.y);
}

/* Uniform in the cone around +Z where 1 - cos is below `depth`. Density 1 / (2 pi depth). */
INLINE Vector cone_direction(Float depth, Point2 u) {
    const Float drop = u.x * depth;
    return spherical(sqrt_or_zero(drop * (2 - drop)), 1 - drop, u.y);
}

/* The barycentric weights of a triangle's second and third corners, uniform by area. */
INLINE Point2 triangle_point(Point2 u) {
    const Float root = lanes_sqrt(u.x);
    return (Point2){root * (1 - u.y), root * u.y};
}
