/* Where an instance puts its group. */
#pragma once

#include "scene/scene.h"

/* The group's point p is at M p + origin. */
typedef struct {
    Frame columns;      /* Of M, so to_world() takes a vector out of the group. */
    Frame inverse_rows; /* to_local() takes a vector into the group, and to_world() a normal out. */
    Vec3 origin;
    uint32_t group;
} Placement;

/* A loaded scene's instances all have inverses. */
static inline Placement placement_of(const Instance *instance) {
    const Transform *m = &instance->to_world;
    Placement placement = {{transform_column(m, X), transform_column(m, Y), transform_column(m, Z)},
                           .origin = transform_column(m, 3),
                           .group = instance->group};
    transform_inverse_rows(m, &placement.inverse_rows);
    return placement;
}
