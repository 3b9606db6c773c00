/* Normal maps and bump maps. Vectors are in the untilted shading frame. */
#pragma once

#include "accel/surface.h"

/* The tilted normal. `frame` is the shading frame of the front side. */
Vec3 relief_normal(const Relief *relief, const SurfacePoint *point, const Frame *frame);

/* The normal as it would be if it leaned the other way. */
static inline Vec3 leaning_back(Vec3 normal) { return normal * (Vec3){-1, -1, 1}; }

/* Whether the eye is behind the tilted normal, and the relief then leans it the other way. */
static inline bool relief_leans_back(const Relief *relief, Vec3 normal, Vec3 to_eye) {
    return relief->faces_viewer && to_eye[Z] * dot(to_eye, normal) <= 0;
}

/* The share of the light from a direction that reaches the tilted surface. */
float relief_exposure(const Relief *relief, Vec3 normal, Vec3 to_light);
