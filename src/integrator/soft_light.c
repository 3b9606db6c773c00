#include "integrator/soft_light.h"

#include "bsdf/warp.h"

/* Aimed points are uniform over the flat triangle. */
static SoftRay ray_at(const Dome *dome, size_t triangle, Vec3 hats) {
    const Corners corners = corners_of(dome, triangle);
    const Vec3 p = point_between(corners, hats);
    const float distance = length(p);
    return (SoftRay){p / distance, dome->triangles + 3 * triangle, hats,
                     2 * distance * distance * distance / determinant(corners)};
}

SoftRay soft_ray_into(const Dome *dome, size_t triangle, uint32_t seed, uint32_t sample) {
    /* No camera has pixels with these numbers. */
    Sampler sampler = sampler_at(seed, STREAM_CAMERA, SIZE_MAX / 2 + triangle, sample);
    const Vec2 at = triangle_point(next_2d(&sampler));
    return ray_at(dome, triangle, (Vec3){1 - at.x - at.y, at.x, at.y});
}

static void share_out(const SoftRay *ray, Rgb value, Rgb *sums) {
    for (int k = 0; k < 3; k++)
        sums[ray->lights[k]] += value * ray->hats[k];
}

/* Both use the power heuristic. */

void soft_light_aimed(const SoftRay *ray, Rgb value, float bounce_pdf, Rgb *sums) {
    share_out(ray, value * (ray->density / (square(ray->density) + square(bounce_pdf))), sums);
}

void soft_light_met(const Dome *dome, const Path *path, Rgb *sums) {
    int32_t triangle = 0;
    Vec3 hats;
    if (!dome_locate(dome, path->ray.direction, &triangle, &hats))
        return;
    const SoftRay ray = ray_at(dome, (size_t)triangle, hats);
    share_out(&ray, path->beta / (1 + square(ray.density / path->bounce.pdf)), sums);
}
