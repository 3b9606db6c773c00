#include "integrator/connection.h"

/* 1 / (d^2 cos^3) for a point in the device's own coordinates, at angle acos(cos) to its axis. */
static float spreading(float distance, float depth) { return distance / depth / (depth * depth); }

bool connect_to(const Path *path, const Pinhole *device, Connection *link) {
    const Vec3 offset = path->point.position - device->position,
               local = to_local(&device->axes, offset);
    if (lobes_only_delta(&path->bsdf.lobes) || !pinhole_project(device, local, &link->film))
        return false;
    const float distance = length(offset), spread = spreading(distance, local[Z]);
    const Vec3 direction = offset * (-1 / distance);
    const Scattering scattering = bsdf_towards(&path->bsdf, direction);
    link->pixel = pixel_index(device->size, link->film);
    link->f = scattering.f;
    link->value = path->beta * scattering.f * (scattering.cosine * spread);
    link->density = fabsf(dot(direction, path->point.geometric)) * spread / pixel_area(device);
    const float total = sum3(link->value);
    return total > 0 && total < INFINITY;
}

Ray shadow_ray_to(const Path *path, const Pinhole *device) {
    Ray ray = ray_between(&path->point, device->position);
    if (device->near > 0) /* Nothing before the near plane casts a shadow. */
        ray.far *= max_f(1 + device->near / dot(ray.direction, device->axes.n), 0);
    return ray;
}

float peakedness(const Bsdf *bsdf, Rgb f) {
    return sum3(f) / max_f(sum3(lobes_albedo(&bsdf->lobes)), 1e-20f);
}

float bounce_peakedness(const Path *path) {
    return path->bounce.pdf == INFINITY ? INFINITY : peakedness(&path->bsdf, path->bounce.f);
}

float start_density(const Path *path, float paths_per_pixel) {
    const Vec3 offset = path->point.position - path->device->position;
    const float spread = spreading(length(offset), dot(offset, path->device->axes.n));
    return paths_per_pixel * path->bsdf.geometric_cosine * spread / pixel_area(path->device);
}

/* The power heuristic. */
float connection_weight(const Path *path, float start, const Connection *link,
                        float other_paths_per_pixel) {
    float other = other_paths_per_pixel * link->density;
    if (path->vertices > 1)
        other *= peakedness(&path->bsdf, link->f);
    return other > 0 ? 1 / (1 + square(other / start)) : 1;
}
