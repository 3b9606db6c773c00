#include "trace/link.h"

/* 1 / (d^2 cos^3) for a point in the device's own coordinates, at angle acos(cos) to its axis. */
static float spreading(float distance, float depth) { return distance / depth / (depth * depth); }

bool link_to(const Walk *walk, const Pinhole *device, Link *link) {
    const Vec3 offset = walk->point.position - device->position,
               local = to_local(&device->axes, offset);
    if (lobes_only_delta(&walk->bsdf.lobes) || !pinhole_project(device, local, &link->film))
        return false;
    const float distance = length(offset), spread = spreading(distance, local[Z]);
    const Vec3 direction = offset * (-1 / distance);
    const Scattering scattering = bsdf_towards(&walk->bsdf, direction);
    link->pixel = pixel_index(device->size, link->film);
    link->f = scattering.f;
    link->value = walk->beta * scattering.f * (scattering.cosine * spread);
    link->density = fabsf(dot(direction, walk->point.geometric)) * spread / pixel_area(device);
    const float total = sum3(link->value);
    return total > 0 && total < INFINITY;
}

Ray link_ray(const Walk *walk, const Pinhole *device) {
    Ray ray = ray_between(&walk->point, device->position);
    if (device->near > 0) /* Nothing before the near plane casts a shadow. */
        ray.far *= max_f(1 + device->near / dot(ray.direction, device->axes.n), 0);
    return ray;
}

float peakedness(const Bsdf *bsdf, Rgb f) {
    return sum3(f) / max_f(sum3(lobes_albedo(&bsdf->lobes)), 1e-20f);
}

float bounce_peakedness(const Walk *walk) {
    return walk->bounce.pdf == INFINITY ? INFINITY : peakedness(&walk->bsdf, walk->bounce.f);
}

float start_density(const Walk *walk, float walks_per_pixel) {
    const Vec3 offset = walk->point.position - walk->device->position;
    const float spread = spreading(length(offset), dot(offset, walk->device->axes.n));
    return walks_per_pixel * walk->bsdf.geometric_cosine * spread / pixel_area(walk->device);
}

/* The power heuristic. */
float link_share(const Walk *walk, float start, const Link *link, float other_walks_per_pixel) {
    float other = other_walks_per_pixel * link->density;
    if (walk->vertices > 1)
        other *= peakedness(&walk->bsdf, link->f);
    return other > 0 ? 1 / (1 + square(other / start)) : 1;
}
