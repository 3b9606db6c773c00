/* What a lighting does to its environment at the subject: L' = gain gel L + fill. */
#pragma once

#include "transport/dome/dome.h"

#include <lumat/lighting.h>

/* A colour for each light of a geodesic dome, which is linear between them. It may also be one
 * colour for the whole sphere, or have none. */
typedef struct {
    const lumat_rgb *colours;
    size_t count;
} SphereColours;

/* It borrows from a lighting's value. Zeroed, it changes nothing. */
typedef struct {
    bool is_set;
    Rgb gain;
    SphereColours gel, fill;
} Grade;

static inline Rgb rgb_of(const double v[3]) { return (Rgb){(float)v[0], (float)v[1], (float)v[2]}; }

static inline void store_doubles(double v[3], Vec3 from) {
    v[X] = from[X], v[Y] = from[Y], v[Z] = from[Z];
}

Grade grade_of(const lumat_lighting_value *value);

/* Fails unless the numbers are finite and not negative. `name` is their key. */
bool check_amounts(Context *ctx, const char *name, const double *numbers, size_t count);
bool check_grade(Context *ctx, const lumat_lighting_value *value);

/* The stamp of a graded environment, from that of the plain one. */
uint64_t grade_stamp(const Grade *grade, uint64_t stamp);

static inline bool is_even(const Grade *grade) { return grade->gel.count + grade->fill.count == 0; }

/* A new panorama. It is larger if this one is too small to show the grade. */
Image *panorama_graded(Context *ctx, const Image *panorama, const Grade *grade);

/* Their values at the lights of another dome, or `absent` if there are none. */
bool sphere_colours_at(Context *ctx, SphereColours sphere, Rgb absent, const Dome *dome,
                       Rgb *values);
