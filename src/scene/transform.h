/* Affine transforms. They are doubles, so that a scene far from the origin keeps its detail. */
#pragma once

#include "base/math/vector.h"

typedef struct {
    double at[3];
} Point;

typedef struct {
    double m[3][4];
} Transform;

#define IDENTITY ((Transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

/* `second` after `first`. */
Transform transform_then(const Transform *first, const Transform *second);

Transform translation(Point offset);
Transform scaling(Point factors);
Transform rotation(Point axis, double degrees);

/* +Z looks at the target. False if that leaves `up` along the view, or no view at all. */
bool look_at(Point origin, Point target, Point up, Transform *result);

Point transform_point(const Transform *transform, Point p);

/* Where axis X, Y or Z goes. Column 3 is where the origin goes. */
static inline Vec3 transform_column(const Transform *t, int column) {
    return (Vec3){(float)t->m[X][column], (float)t->m[Y][column], (float)t->m[Z][column]};
}

/* The unit normal of a transformed surface, or zero if it has none. */
Vec3 transform_normal(const Transform *transform, Vec3 normal);

/* The rows of the inverse, without its translation. False if floats cannot undo the transform: it
 * is all but flat, or scales an axis by more than 1e9 either way. */
bool transform_inverse_rows(const Transform *transform, Frame *rows);

/* The transformed axes, each of length 1. */
Frame transform_axes(const Transform *transform);

/* The factor by which the transform scales every direction alike, or 0 if it does not. */
double uniform_scale(const Transform *transform);

static inline Point point_of(Vec3 v) { return (Point){{v[X], v[Y], v[Z]}}; }
static inline Vec3 vector_of(Point p) {
    return (Vec3){(float)p.at[X], (float)p.at[Y], (float)p.at[Z]};
}

typedef struct {
    Point low, high;
} Box;

#define EMPTY_BOX ((Box){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}})

#define UNIT_BOX ((Box){{{-1, -1, -1}}, {{1, 1, 1}}})

static inline bool box_is_empty(const Box *box) { return !(box->low.at[X] <= box->high.at[X]); }

static inline Point box_centre(const Box *box) {
    Point centre;
    for (int axis = 0; axis < 3; axis++)
        centre.at[axis] = (box->low.at[axis] + box->high.at[axis]) / 2;
    return centre;
}

static inline void box_add(Box *box, Point point) {
    for (int axis = 0; axis < 3; axis++) {
        box->low.at[axis] = point.at[axis] < box->low.at[axis] ? point.at[axis] : box->low.at[axis];
        box->high.at[axis] =
            point.at[axis] > box->high.at[axis] ? point.at[axis] : box->high.at[axis];
    }
}

/* Floats are densest near zero. This is the point to measure from, so that they keep the detail of
 * what is in the box: its centre if that is far away, as at map coordinates, and otherwise zero. */
Point origin_for(const Box *box);

static inline bool is_zero(Point point) {
    return point.at[X] == 0 && point.at[Y] == 0 && point.at[Z] == 0;
}

/* `to` less `from`, taken in doubles. */
static inline Vec3 offset_between(Point from, Point to) {
    return vector_of(
        (Point){{to.at[X] - from.at[X], to.at[Y] - from.at[Y], to.at[Z] - from.at[Z]}});
}

/* From then on it gives points as they are seen from `origin`. */
static inline void transform_measure_from(Transform *transform, Point origin) {
    for (int axis = 0; axis < 3; axis++)
        transform->m[axis][3] -= origin.at[axis];
}
