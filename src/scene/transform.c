#include "scene/transform.h"

static double point_dot(Point a, Point b) {
    return a.at[X] * b.at[X] + a.at[Y] * b.at[Y] + a.at[Z] * b.at[Z];
}

static Point point_cross(Point a, Point b) {
    Point result;
    for (int i = 0; i < 3; i++)
        result.at[i] =
            a.at[(i + 1) % 3] * b.at[(i + 2) % 3] - a.at[(i + 2) % 3] * b.at[(i + 1) % 3];
    return result;
}

/* Zero stays zero. */
static Point unit(Point p) {
    const double size = sqrt(point_dot(p, p));
    return size > 0 ? (Point){{p.at[X] / size, p.at[Y] / size, p.at[Z] / size}} : p;
}

static Point column(const Transform *t, int j) {
    return (Point){{t->m[X][j], t->m[Y][j], t->m[Z][j]}};
}

Transform transform_then(const Transform *first, const Transform *second) {
    Transform result;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++) {
            result.m[i][j] = j == 3 ? second->m[i][3] : 0;
            for (int k = 0; k < 3; k++)
                result.m[i][j] += second->m[i][k] * first->m[k][j];
        }
    return result;
}

Transform translation(Point offset) {
    return (Transform){{{1, 0, 0, offset.at[X]}, {0, 1, 0, offset.at[Y]}, {0, 0, 1, offset.at[Z]}}};
}

Transform scaling(Point factors) {
    return (Transform){
        {{factors.at[X], 0, 0, 0}, {0, factors.at[Y], 0, 0}, {0, 0, factors.at[Z], 0}}};
}

/* Rodrigues' formula, on each axis in turn. */
Transform rotation(Point axis, double degrees) {
    const Point a = unit(axis);
    const double c = cos(radians(degrees)), s = sin(radians(degrees));
    Transform result = {0};
    for (int j = 0; j < 3; j++) {
        const Point e = column(&IDENTITY, j), sideways = point_cross(a, e);
        for (int i = 0; i < 3; i++)
            result.m[i][j] = c * e.at[i] + s * sideways.at[i] + (1 - c) * a.at[j] * a.at[i];
    }
    return result;
}

bool look_at(Point origin, Point target, Point up, Transform *result) {
    const Point forward = unit((Point){
        {target.at[X] - origin.at[X], target.at[Y] - origin.at[Y], target.at[Z] - origin.at[Z]}});
    const Point across = point_cross(unit(up), forward), left = unit(across);
    const Point true_up = point_cross(forward, left);
    for (int i = 0; i < 3; i++) {
        result->m[i][X] = left.at[i];
        result->m[i][Y] = true_up.at[i];
        result->m[i][Z] = forward.at[i];
        result->m[i][3] = origin.at[i];
    }
    return point_dot(across, across) > 1e-14;
}

Point transform_point(const Transform *transform, Point p) {
    Point result;
    for (int i = 0; i < 3; i++) {
        const double *row = transform->m[i];
        result.at[i] = row[X] * p.at[X] + row[Y] * p.at[Y] + row[Z] * p.at[Z] + row[3];
    }
    return result;
}

/* The inverse transpose is the matrix of cofactors, up to the determinant. */
Vec3 transform_normal(const Transform *transform, Vec3 normal) {
    Point result = {{0}};
    double determinant = 0;
    for (int j = 0; j < 3; j++) {
        const Point cofactors =
            point_cross(column(transform, (j + 1) % 3), column(transform, (j + 2) % 3));
        determinant = point_dot(cofactors, column(transform, j));
        for (int i = 0; i < 3; i++)
            result.at[i] += cofactors.at[i] * normal[j];
    }
    return vector_of(unit(result)) * (determinant < 0 ? -1.0f : 1.0f);
}

bool transform_inverse_rows(const Transform *transform, Frame *rows) {
    Vec3 inverse[3];
    for (int j = 0; j < 3; j++) {
        const Point axis = column(transform, j),
                    across = unit(point_cross(column(transform, (j + 1) % 3),
                                              column(transform, (j + 2) % 3)));
        const double size = sqrt(point_dot(axis, axis)), height = point_dot(axis, across);
        if (!(size >= 1e-9 && size <= 1e9 && fabs(height) >= 1e-5 * size))
            return false;
        inverse[j] = vector_of(across) / (float)height;
    }
    *rows = (Frame){inverse[X], inverse[Y], inverse[Z]};
    return true;
}

Frame transform_axes(const Transform *t) {
    return (Frame){vector_of(unit(column(t, X))), vector_of(unit(column(t, Y))),
                   vector_of(unit(column(t, Z)))};
}

double uniform_scale(const Transform *transform) {
    const double squared = point_dot(column(transform, Z), column(transform, Z));
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            if (fabs(point_dot(column(transform, i), column(transform, j)) - (i == j) * squared) >
                2e-3 * squared)
                return 0;
    return sqrt(squared);
}

Point origin_for(const Box *box) {
    static const double FAR = 16; /* In widths of the box. Nearer, floats lose at most four bits. */
    const Point centre = box_centre(box);
    double width = 0, distance = 0;
    for (int axis = 0; axis < 3; axis++) {
        width = fmax(box->high.at[axis] - box->low.at[axis], width);
        distance = fmax(fabs(centre.at[axis]), distance);
    }
    return distance > FAR * width && distance < INFINITY ? centre : (Point){{0}};
}
