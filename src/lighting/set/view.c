#include "lighting/set/view.h"

bool view_new(Context *ctx, const Set *set, lumat_position subject, View *view) {
    const Projection *projection = &set->projection;
    if (projection->probe_count == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "%s: no panorama has been projected on the set",
                    set->proxy.name);
    view->set = set;
    if (!proxy_position(ctx, &set->proxy, subject, "the subject's", &view->position))
        return false;
    float nearest = INFINITY;
    for (size_t s = 0; s < projection->probe_count; s++)
        nearest = min_f(length(projection->probes[s].position - view->position), nearest);
    for (size_t s = 0; s < projection->probe_count; s++) {
        const float distance = length(projection->probes[s].position - view->position);
        view->proximity[s] = distance > nearest ? square(nearest / distance) : 1;
    }
    return true;
}

unsigned view_visible_to_probe(const View *view, size_t probe, const ProxyHit hits[PACKET_RAYS],
                               unsigned rays, ProxyHit seen[PACKET_RAYS]) {
    if (view->proximity[probe] == 0)
        return 0;
    const Vec3 origin = view->set->projection.probes[probe].position;
    const Vec3 shift = view->position - origin;
    FOR_RAYS (k, rays) {
        seen[k] = hit_from(&hits[k], shift);
    }
    return is_black(shift) ? rays : proxy_visible(&view->set->proxy, origin, seen, rays);
}

unsigned view_dim_radiance(const View *view, const Vec3 directions[PACKET_RAYS],
                           const float solid_angles[PACKET_RAYS], unsigned rays,
                           Rgb dim[PACKET_RAYS]) {
    const Projection *projection = &view->set->projection;
    ProxyHit hits[PACKET_RAYS], seen[PACKET_RAYS];
    float weight_sums[PACKET_RAYS] = {0};
    FOR_RAYS (k, rays) {
        hits[k].direction = directions[k], dim[k] = BLACK;
    }
    proxy_intersect(&view->set->proxy, view->position, hits, rays);

    for (size_t s = 0; s < projection->probe_count; s++)
        FOR_RAYS (k, view_visible_to_probe(view, s, hits, rays, seen)) {
            const float weight = view_probe_weight(view, s, &seen[k]);
            const float footprint =
                solid_angles[k] * hit_jacobian(&seen[k]) / hit_jacobian(&hits[k]);
            dim[k] += weight * split_dim_radiance(&projection->probes[s].split, seen[k].direction,
                                                  footprint);
            weight_sums[k] += weight;
        }

    unsigned unseen = 0;
    FOR_RAYS (k, rays) {
        if (weight_sums[k] > 0) {
            dim[k] /= weight_sums[k];
        } else {
            dim[k] = fill_at(&projection->fill, view->position, &hits[k]);
            unseen |= 1u << k;
        }
    }
    return unseen;
}
