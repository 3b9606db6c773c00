#include "photo/sphere/reflection.h"

/* From the camera, whose rays go down -Z by 1. */
static Vec3 ray_through(const SphereCamera *camera, Vec2 pixel) {
    const float width = (float)camera->size.width, height = (float)camera->size.height;
    const float pitch = 2 * tanf((float)radians(fmax(camera->fov, 1e-3)) / 2) / width;
    return (Vec3){pitch * (pixel.x - width / 2), pitch * (height / 2 - pixel.y), -1};
}

Vec2 lean_of(const SphereCamera *camera, Vec2 centre) {
    const Vec3 ray = ray_through(camera, centre);
    return outline_lean((Vec2){ray[X], -ray[Y]});
}

/* A ray meets the sphere at an angle of incidence whose sine is its share of the way to the edge.
 */
Vec3 lamp_direction(const SphereCamera *camera, const Outline *sphere, Vec2 place) {
    const float sine = min_f(hypotf(place.x, place.y), 1);
    const Vec3 middle = normalize(ray_through(camera, sphere->centre)),
               ray = normalize(ray_through(camera, outline_point(sphere, place)));
    const Vec3 across = cross(cross(middle, ray - middle), ray);
    const Vec3 outward = length(across) > 0 ? normalize(across) : BLACK;
    const Vec3 normal = sine * outward - sqrtf(1 - sine * sine) * ray;
    return normalize(ray - 2 * dot(ray, normal) * normal);
}
