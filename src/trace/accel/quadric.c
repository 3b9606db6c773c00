#include "trace/accel/quadric.h"

static Quadric cylinder_of(const Transform *m) {
    Frame inverse = {0};
    transform_inverse_rows(m, &inverse);
    const Frame axes = {transform_column(m, X), transform_column(m, Y), transform_column(m, Z)};
    const float radius = length(axes.s);
    return (Quadric){.centre = transform_column(m, 3),
                     .axes = axes,
                     .to_x = inverse.s,
                     .to_y = inverse.t,
                     .to_z = inverse.n,
                     .reach = sqrt3(axes.s * axes.s + axes.t * axes.t) + abs3(axes.n),
                     .radius = radius,
                     .area = 4 * PI * radius * length(axes.n),
                     .kind = SHAPE_CYLINDER};
}

Quadric quadric_of(const Shape *shape) {
    const Transform *to_world = &shape->to_world;
    if (shape->kind == SHAPE_CYLINDER)
        return cylinder_of(to_world);
    Quadric q = {.kind = shape->kind, .centre = transform_column(to_world, 3)};
    if (shape->kind == SHAPE_SPHERE) {
        q.axes = transform_axes(to_world);
        q.radius = (float)uniform_scale(to_world);
        q.reach = splat3(q.radius);
        q.area = 4 * PI * square(q.radius);
        return q;
    }
    q.axes = (Frame){transform_column(to_world, X), transform_column(to_world, Y),
                     transform_normal(to_world, (Vec3){0, 0, 1})};
    const float signed_area = dot(cross(q.axes.s, q.axes.t), q.axes.n);
    q.to_x = cross(q.axes.t, q.axes.n) / signed_area;
    q.to_y = cross(q.axes.n, q.axes.s) / signed_area;
    q.reach = abs3(q.axes.s) + abs3(q.axes.t);
    q.area = PI * fabsf(signed_area);
    return q;
}

/* In doubles, since a large sphere is a common floor. */
static float sphere_distance(const Quadric *sphere, const Ray *ray) {
    double a = 0, b = 0, c = -(double)sphere->radius * sphere->radius;
    for (int axis = 0; axis < 3; axis++) {
        const double o = (double)ray->origin[axis] - sphere->centre[axis], d = ray->direction[axis];
        a += d * d;
        b += o * d;
        c += o * o;
    }
    if (b * b < a * c)
        return INFINITY;
    const double root = sqrt(b * b - a * c);
    const float entry = (float)((-b - root) / a);
    return entry > ray->near ? entry : (float)((-b + root) / a);
}

static float disk_distance(const Quadric *disk, const Ray *ray) {
    const Vec3 origin = ray->origin - disk->centre;
    const float t = -dot(origin, disk->axes.n) / dot(ray->direction, disk->axes.n);
    const Vec3 offset = origin + t * ray->direction;
    return square(dot(offset, disk->to_x)) + square(dot(offset, disk->to_y)) <= 1 ? t : INFINITY;
}

/* The ray meets the unit circle in x and y twice. Either may be past an end. */
static float cylinder_distance(const Quadric *cylinder, const Ray *ray) {
    const Frame inverse = {cylinder->to_x, cylinder->to_y, cylinder->to_z};
    const Vec3 o = to_local(&inverse, ray->origin - cylinder->centre),
               d = to_local(&inverse, ray->direction);
    const double a = (double)d[X] * d[X] + (double)d[Y] * d[Y],
                 b = (double)o[X] * d[X] + (double)o[Y] * d[Y],
                 c = (double)o[X] * o[X] + (double)o[Y] * o[Y] - 1;
    if (!(b * b > a * c))
        return INFINITY;
    for (int side = -1; side <= 1; side += 2) {
        const float t = (float)((-b + side * sqrt(b * b - a * c)) / a);
        if (t > ray->near && fabsf(o[Z] + t * d[Z]) <= 1)
            return t;
    }
    return INFINITY;
}

float quadric_distance(const Quadric *quadric, const Ray *ray) {
    const float t = quadric->kind == SHAPE_SPHERE ? sphere_distance(quadric, ray)
                    : quadric->kind == SHAPE_DISK ? disk_distance(quadric, ray)
                                                  : cylinder_distance(quadric, ray);
    return t > ray->near && t < ray->far ? t : INFINITY;
}
