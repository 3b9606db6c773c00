#include "trace/path/medium.h"

#include "trace/bsdf/phase.h"

enum { MOST_SURFACES = 64 };

uint32_t medium_around(const World *world, const Pinhole *device) {
    const Vector direction = v_splat(device->axes.n);
    Rays ray = {v_splat(device->position), direction, ZERO, splat(INFINITY)};
    Hits hit;
    for (int k = 0; k < MOST_SURFACES && world->scene->media.count > 0; k++) {
        if (any(~rays_intersect(world, &ray, ALL_LANES, COHERENT, &hit)))
            break;
        const Shape *shape = world->bodies[hit.shape[0]].shape;
        if (shape->interior || shape->exterior) {
            const Vector near = v_add_scaled(ray.origin, direction, hit.distance);
            Surface surface;
            surface_at(world, &hit, &near, 0, &surface);
            return v_dot(direction, surface.geometric)[0] > 0 ? shape->interior : shape->exterior;
        }
        ray.near = just_past(hit.distance);
    }
    return 0;
}

INLINE const Medium *medium_of(const World *world, UInt media, Mask same) {
    return &world->scene->media.items[media[first_lane(same)] - 1];
}

/* Beer's law. */
INLINE Spectrum transmittance(Rgb sigma, Float length) {
    return v_exp(v_scale(v_splat(-sigma), lanes_clamp(length, 0, 1e30f)));
}

void medium_attenuate(const World *world, UInt media, Float length, Mask lanes, Spectrum *L) {
    FOR_VALUES (same, media, lanes & (media != 0))
        *L = v_where(same, v_mul(*L, transmittance(medium_of(world, media, same)->sigma_t, length)),
                     *L);
}

/* One channel, chosen by the throughput, samples the distance, and the balance heuristic weighs it
 * for all three. The less a medium scatters, the more of its absorption goes into the weight. */
Mask medium_fly(const World *world, Paths *paths, Mask lanes) {
    const Point2 u = next_2d_of(&paths->sampler, lanes);
    const Spectrum beta = paths->beta, chances = v_scale(beta, 1 / v_sum(beta));
    const Float length = paths->hit.distance - paths->ray.near;
    Mask scattered = NO_LANES;
    FOR_VALUES (same, paths->medium, lanes) {
        const Medium *medium = medium_of(world, paths->medium, same);
        const Rgb rates = medium->sigma_t * sqrt3(medium->albedo);
        const Float rate =
            where(u.x < chances.x, splat(rates[0]),
                  where(u.x < chances.x + chances.y, splat(rates[1]), splat(rates[2])));
        const Float flight = -lanes_log(1 - u.y) / rate;
        const Mask scatters = same & (rate > 0) & (flight < length);
        const Float t = where(scatters, flight, length);
        const Spectrum f =
            v_mul(transmittance(medium->sigma_t, t),
                  v_where(scatters, v_splat(medium->sigma_t * medium->albedo), v_splat(WHITE)));
        const Spectrum pdfs =
            v_mul(transmittance(rates, t), v_where(scatters, v_splat(rates), v_splat(WHITE)));
        paths->beta =
            v_where(same, v_scale(v_mul(beta, f), divide_or_zero(splat(1), v_dot(chances, pdfs))),
                    paths->beta);
        paths->hit.distance = where(scatters, paths->ray.near + t, paths->hit.distance);
        scattered |= scatters;
    }
    return scattered;
}

void vertex_in_medium(Vertex *v) {
    const Paths *paths = v->paths;
    Float g = ZERO;
    FOR_VALUES (same, paths->medium, v->active)
        g = where(same, splat(medium_of(v->world, paths->medium, same)->g), g);
    v->flags = QUEUE_MEDIUM | BSDF_CONTINUOUS | BSDF_PEAKED | BSDF_TRANSMITS;
    v->surface.position =
        v_add_scaled(paths->ray.origin, paths->ray.direction, paths->hit.distance);
    v->surface.geometric = v->surface.shading = v_normalize(v_negate(paths->ray.direction));
    v->surface.error = v->surface.lift = ZERO;
    v->frame = basis_around(v->surface.shading);
    v->wo = v_splat((Vec3){0, 0, 1});
    v->cos_geometric = splat(1);
    v->media[0] = v->media[1] = paths->medium;
    phase_at(&g, v->bsdf);
}
