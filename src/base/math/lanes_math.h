/* Functions, vectors and colours, in lanes. base/math/vector.h has them for one path. */
#pragma once

#include "base/math/lanes.h"

#define BELOW_ONE 0x1.fffffep-1f

INLINE Float sqr(Float x) { return x * x; }
INLINE Float lanes_abs(Float x) { return (Float)((Int)x & INT32_MAX); }
INLINE Float with_sign(Float size, Float sign) {
    return (Float)(((Int)size & INT32_MAX) | ((Int)sign & INT32_MIN));
}
INLINE Float at_least(Float x, float low) { return lanes_max(x, splat(low)); }
INLINE Float at_most(Float x, float high) { return lanes_min(x, splat(high)); }
INLINE Float lanes_clamp(Float x, float low, float high) { return at_most(at_least(x, low), high); }
INLINE Float sqrt_or_zero(Float x) { return lanes_sqrt(at_least(x, 0)); }

/* a / b, and 0 where b is not positive. */
INLINE Float divide_or_zero(Float a, Float b) { return only(b > 0, a / b); }

/* For numbers within 1e9 of 0. Others are clamped first. */
INLINE Int floor_to_int(Float x) {
    x = lanes_clamp(x, -1e9f, 1e9f);
    const Int whole = to_int(x);
    return whole + (to_float(whole) > x);
}

/* For x <= 0, to within 4e-6 of the result. */
INLINE Float lanes_exp(Float x) {
    x = at_least(x, -80);
    const Int n = to_int(x * (float)M_LOG2E - 0.5f);
    const Float r = x - to_float(n) * (float)M_LN2;
    const Float series =
        1 + r * (1 + r * (1.f / 2 + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r / 720)))));
    return series * (Float)((UInt)(n + 127) << 23);
}

/* For normal x > 0. With x = m 2^n, log m is 2 atanh((m - 1) / (m + 1)). */
INLINE Float lanes_log(Float x) {
    const Int n = (Int)((UInt)x - (UInt)splat((float)M_SQRT1_2)) >> 23;
    const Float m = (Float)((UInt)x - ((UInt)n << 23)), t = (m - 1) / (m + 1), s = t * t;
    return to_float(n) * (float)M_LN2 + t * (2 + s * (2.f / 3 + s * (2.f / 5 + s * (2.f / 7))));
}

typedef struct {
    Float x, y;
} Point2;

typedef struct {
    Float x, y, z;
} Vector;

typedef Vector Spectrum; /* r, g, b. */

#define V_ZERO ((Vector){ZERO, ZERO, ZERO})

INLINE Vector v_splat(Vec3 a) { return (Vector){splat(a[X]), splat(a[Y]), splat(a[Z])}; }
INLINE Vector v_fill(Float x) { return (Vector){x, x, x}; }
INLINE Vector v_of(Float4 a) { return (Vector){a.x, a.y, a.z}; }
INLINE Float4 v_with(Vector a, Float w) { return (Float4){a.x, a.y, a.z, w}; }
INLINE Vec3 v_lane(const Vector *a, uint32_t k) { return (Vec3){a->x[k], a->y[k], a->z[k]}; }

INLINE Vector v_add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE Vector v_sub(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE Vector v_mul(Vector a, Vector b) { return (Vector){a.x * b.x, a.y * b.y, a.z * b.z}; }
INLINE Vector v_scale(Vector a, Float s) { return (Vector){a.x * s, a.y * s, a.z * s}; }
INLINE Vector v_negate(Vector a) { return (Vector){-a.x, -a.y, -a.z}; }

INLINE Vector v_min(Vector a, Vector b) {
    return (Vector){lanes_min(a.x, b.x), lanes_min(a.y, b.y), lanes_min(a.z, b.z)};
}
INLINE Vector v_max(Vector a, Vector b) {
    return (Vector){lanes_max(a.x, b.x), lanes_max(a.y, b.y), lanes_max(a.z, b.z)};
}

/* a + b s */
INLINE Vector v_add_scaled(Vector a, Vector b, Float s) { return v_add(a, v_scale(b, s)); }
INLINE Vector v_lerp(Vector a, Vector b, Float t) { return v_add_scaled(a, v_sub(b, a), t); }

INLINE Vector v_where(Mask m, Vector a, Vector b) {
    return (Vector){where(m, a.x, b.x), where(m, a.y, b.y), where(m, a.z, b.z)};
}
INLINE Vector v_only(Mask m, Vector a) {
    return (Vector){only(m, a.x), only(m, a.y), only(m, a.z)};
}

INLINE Float v_sum(Vector a) { return a.x + a.y + a.z; }
INLINE Float v_mean(Vector a) { return v_sum(a) / 3; }
INLINE Float v_largest(Vector a) { return lanes_max(a.x, lanes_max(a.y, a.z)); }
INLINE Float v_dot(Vector a, Vector b) { return v_sum(v_mul(a, b)); }
INLINE Float v_length(Vector a) { return lanes_sqrt(v_dot(a, a)); }
INLINE Vector v_normalize(Vector a) { return v_scale(a, 1 / v_length(a)); }
INLINE Vector v_cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
INLINE Float v_luminance(Spectrum c) { return 0.212671f * c.x + 0.715160f * c.y + 0.072169f * c.z; }

INLINE Spectrum v_exp(Spectrum c) {
    return (Spectrum){lanes_exp(c.x), lanes_exp(c.y), lanes_exp(c.z)};
}
INLINE Spectrum v_sqrt(Spectrum c) {
    return (Spectrum){sqrt_or_zero(c.x), sqrt_or_zero(c.y), sqrt_or_zero(c.z)};
}

/* Lanes that hold some light, and no infinity or NaN. */
INLINE Mask has_light(Spectrum c) {
    const Float total = v_sum(c);
    return (total > 0) & (total < INFINITY);
}

/* Three orthonormal axes. Local x, y, z are s, t, n. */
typedef struct {
    Vector s, t, n;
} Basis;

INLINE Basis basis_splat(const Frame *f) {
    return (Basis){v_splat(f->s), v_splat(f->t), v_splat(f->n)};
}
INLINE Vector v_to_local(const Basis *f, Vector v) {
    return (Vector){v_dot(v, f->s), v_dot(v, f->t), v_dot(v, f->n)};
}
INLINE Vector v_to_world(const Basis *f, Vector v) {
    return v_add_scaled(v_add_scaled(v_scale(f->s, v.x), f->t, v.y), f->n, v.z);
}

/* Some basis around a unit normal (Duff et al. 2017). */
INLINE Basis basis_around(Vector n) {
    const Float sign = with_sign(splat(1), n.z), a = -1 / (sign + n.z), b = n.x * n.y * a;
    return (Basis){
        {1 + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}, n};
}

/* The basis around `n` whose s is nearest to `tangent`. */
INLINE Basis basis_along(Vector n, Vector tangent) {
    const Vector flat = v_add_scaled(tangent, n, -v_dot(n, tangent));
    const Mask usable = v_dot(flat, flat) > 1e-8f * v_dot(tangent, tangent) + 1e-30f;
    const Vector s = v_where(usable, v_normalize(flat), basis_around(n).s);
    return (Basis){s, v_cross(n, s), n};
}
