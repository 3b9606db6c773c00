/* Vectors and colours. They are the compiler's vector types, so + - * / work on them, with
 * scalars too. A fourth lane pads them to a register and holds nothing. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef float Vec3 __attribute__((vector_size(16)));
typedef Vec3 Rgb;
typedef struct {
    float x, y;
} Vec2;

enum { X, Y, Z };

#define PI 3.14159265358979323846f
#define BLACK ((Rgb){0, 0, 0})
#define WHITE ((Rgb){1, 1, 1})

/* These compile to one instruction. If `a` is NaN they give `b`. */
static inline float min_f(float a, float b) { return a < b ? a : b; }
static inline float max_f(float a, float b) { return a > b ? a : b; }
static inline float clamp_f(float x, float low, float high) { return min_f(max_f(x, low), high); }
static inline int clamp_i(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
static inline size_t min_size(size_t a, size_t b) { return a < b ? a : b; }
static inline float square(float x) { return x * x; }
static inline float safe_sqrt(float x) { return sqrtf(max_f(x, 0)); }
static inline double radians(double degrees) { return degrees * (M_PI / 180); }

static inline Vec3 load3(const float *p) { return (Vec3){p[X], p[Y], p[Z]}; }
/* Quicker than load3(), where a fourth float may be read. */
static inline Vec3 load_padded(const float *p) {
    Vec3 v;
    memcpy(&v, p, sizeof v);
    return v;
}
static inline void store3(float *p, Vec3 v) { p[X] = v[X], p[Y] = v[Y], p[Z] = v[Z]; }
static inline Vec3 splat3(float x) { return (Vec3){x, x, x, x}; }

static inline float sum3(Vec3 v) { return v[X] + v[Y] + v[Z]; }
static inline float largest(Vec3 v) { return max_f(v[X], max_f(v[Y], v[Z])); }
static inline Vec3 abs3(Vec3 v) { return (Vec3){fabsf(v[X]), fabsf(v[Y]), fabsf(v[Z])}; }
static inline Vec3 sqrt3(Vec3 v) {
    return (Vec3){safe_sqrt(v[X]), safe_sqrt(v[Y]), safe_sqrt(v[Z])};
}
static inline Vec3 min3(Vec3 a, Vec3 b) {
    return (Vec3){min_f(a[X], b[X]), min_f(a[Y], b[Y]), min_f(a[Z], b[Z])};
}
static inline Vec3 max3(Vec3 a, Vec3 b) {
    return (Vec3){max_f(a[X], b[X]), max_f(a[Y], b[Y]), max_f(a[Z], b[Z])};
}

static inline Vec3 positive_part(Vec3 v) {
    typedef int Mask __attribute__((vector_size(16)));
    return (Vec3)((Mask)v & (v > 0));
}

static inline float dot(Vec3 a, Vec3 b) { return sum3(a * b); }
static inline float length(Vec3 v) { return sqrtf(dot(v, v)); }
static inline Vec3 normalize(Vec3 v) { return v * (1 / length(v)); }
static inline Vec3 cross(Vec3 a, Vec3 b) {
    return (Vec3){a[Y] * b[Z] - a[Z] * b[Y], a[Z] * b[X] - a[X] * b[Z], a[X] * b[Y] - a[Y] * b[X]};
}
static inline Vec3 lerp(Vec3 a, Vec3 b, float t) { return a + (b - a) * t; }

static inline float luminance(Rgb c) { return dot(c, (Rgb){0.212671f, 0.715160f, 0.072169f}); }
static inline bool is_black(Rgb c) { return c[0] == 0 && c[1] == 0 && c[2] == 0; }

/* a / b, and 0 in a channel where b is not positive. */
static inline Rgb safe_divide(Rgb a, Rgb b) {
    return (Rgb){b[0] > 0 ? a[0] / b[0] : 0, b[1] > 0 ? a[1] / b[1] : 0,
                 b[2] > 0 ? a[2] / b[2] : 0};
}

/* Three orthonormal axes. Local x, y, z are s, t, n. */
typedef struct {
    Vec3 s, t, n;
} Frame;

static inline Vec3 to_local(const Frame *f, Vec3 v) {
    return (Vec3){dot(v, f->s), dot(v, f->t), dot(v, f->n)};
}
static inline Vec3 to_world(const Frame *f, Vec3 v) {
    return f->s * v[X] + f->t * v[Y] + f->n * v[Z];
}

/* Some frame around a unit normal (Duff et al. 2017). */
static inline Frame frame_around(Vec3 n) {
    const float sign = copysignf(1, n[Z]), a = -1 / (sign + n[Z]), b = n[X] * n[Y] * a;
    return (Frame){{1 + sign * n[X] * n[X] * a, sign * b, -sign * n[X]},
                   {b, sign + n[Y] * n[Y] * a, -n[Y]},
                   n};
}

/* The world turned about +Y, counter-clockwise seen from above. */
static inline Frame frame_turned(double degrees) {
    const float c = (float)cos(radians(degrees)), s = (float)sin(radians(degrees));
    return (Frame){{c, 0, -s}, {0, 1, 0}, {s, 0, c}};
}
