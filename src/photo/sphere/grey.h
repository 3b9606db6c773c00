/* Photographs as grey, for finding a sphere in. Pixel (0, 0) spans 0 to 1 both ways. */
#pragma once

#include "image/image.h"

typedef struct {
    Size size;
    float *values;
    float mean;
} Grey;

/* All have one size. Declare it SCOPED(greys_free). */
typedef LIST(Grey) Greys;

void greys_free(Greys *greys);

/* Each is empty until grey_of() fills it. */
bool greys_new(Context *ctx, size_t count, Greys *greys);
bool grey_of(Context *ctx, const Image *image, Grey *grey);

/* Appends a copy of each at half its size. */
bool greys_halve(Context *ctx, const Greys *greys, Greys *halved);

/* These two repeat the edge. */
static inline float grey_pixel(const Grey *grey, int x, int y) {
    const int width = (int)grey->size.width, height = (int)grey->size.height;
    return grey->values[(size_t)clamp_i(y, 0, height - 1) * width + clamp_i(x, 0, width - 1)];
}

float grey_at(const Grey *grey, Vec2 place);

/* A sphere's outline. Away from the camera's axis it is longer, by 1 + |lean|^2, along `lean`. */
typedef struct {
    Vec2 centre;
    float radius;
    Vec2 lean;
} Outline;

/* The unit circle maps to the outline. */
static inline Vec2 outline_point(const Outline *outline, Vec2 unit) {
    const float along = unit.x * outline->lean.x + unit.y * outline->lean.y;
    return (Vec2){outline->centre.x + outline->radius * (unit.x + along * outline->lean.x),
                  outline->centre.y + outline->radius * (unit.y + along * outline->lean.y)};
}

/* Of a sphere whose centre is this far from the camera's axis, in focal lengths. */
static inline Vec2 outline_lean(Vec2 offset) {
    const float scale = 1 / sqrtf(1 + sqrtf(1 + square(offset.x) + square(offset.y)));
    return (Vec2){scale * offset.x, scale * offset.y};
}

static inline Vec2 polar(float radius, float angle) {
    return (Vec2){radius * cosf(angle), radius * sinf(angle)};
}

/* In a picture that starts at `origin` of this one, and whose pixels are `bin` times as wide. */
static inline Outline outline_within(Outline outline, Vec2 origin, float bin) {
    return (Outline){{(outline.centre.x - origin.x) / bin, (outline.centre.y - origin.y) / bin},
                     outline.radius / bin,
                     outline.lean};
}

static inline Outline outline_without(Outline outline, Vec2 origin, float bin) {
    return outline_within(outline, (Vec2){-origin.x / bin, -origin.y / bin}, 1 / bin);
}
