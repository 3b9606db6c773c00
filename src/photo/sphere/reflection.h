/* From a highlight on a sphere to the direction of its lamp. */
#pragma once

#include "photo/sphere/grey.h"

typedef struct {
    Size size;
    double fov; /* In degrees across. With 0 its rays are nearly parallel. */
} SphereCamera;

/* As Outline has it, for a sphere with this centre. */
Vec2 lean_of(const SphereCamera *camera, Vec2 centre);

/* `place` is in the unit circle. In the result x is right, y up, and z toward the camera. */
Vec3 lamp_direction(const SphereCamera *camera, const Outline *sphere, Vec2 place);
