#include "lighting/set/reproject.h"

typedef struct {
    const View *view;
    SplitLimits limits;
    uint32_t probe;
    VirtualLights split; /* Parts of split lights, not yet intersected with the mesh. */
    ReprojectedLights *reprojected;

    /* Lights queue here until they fill a packet of shadow rays. */
    ReprojectedLight queued[PACKET_RAYS];
    ProxyHit hits[PACKET_RAYS];
    float weight[PACKET_RAYS];
    size_t count;
} Reprojector;

void reprojected_lights_free(ReprojectedLights *reprojected) { free(reprojected->items); }

static void reprojector_free(Reprojector *state) { virtual_lights_free(&state->split); }

/* Outputs the queued lights that the subject sees, scaled by their probe's normalised weight. */
static bool flush(Context *ctx, Reprojector *state) {
    const View *view = state->view;
    const Projection *projection = &view->set->projection;
    unsigned rays = first_rays(state->count);
    state->count = 0;
    if (!is_black(view->position - projection->probes[state->probe].position))
        rays = proxy_visible(&view->set->proxy, view->position, state->hits, rays);

    float others[PACKET_RAYS] = {0};
    ProxyHit seen[PACKET_RAYS];
    for (size_t s = 0; s < projection->probe_count; s++)
        FOR_RAYS (k,
                  s == state->probe ? 0 : view_visible_to_probe(view, s, state->hits, rays, seen)) {
            others[k] += view_probe_weight(view, s, &seen[k]);
        }
    FOR_RAYS (k, rays) {
        state->queued[k].flux *= state->weight[k] / (state->weight[k] + others[k]);
        if (!LIST_PUSH(ctx, state->reprojected, state->queued[k]))
            return false;
    }
    return true;
}

/* Transfers a differential of the probe's ray to the surface, and on to the subject's ray. */
static Vec3 reproject_differential(Vec3 differential, const ProxyHit *probe,
                                   const ProxyHit *subject) {
    if (is_sky(probe))
        return differential;
    const Vec3 on_surface =
        differential - probe->direction * (dot(probe->normal, differential) /
                                           dot(probe->normal, probe->direction));
    return (on_surface - subject->direction * dot(subject->direction, on_surface)) *
           (probe->distance / subject->distance);
}

/* The angles that a light's width and height subtend at the subject. */
static Vec2 subtended_angles(const VirtualLight *light, Size size, const ProxyHit *hit) {
    const Vec3 d = light->hit.direction, east = {-d[Z], 0, d[X]};
    const Vec3 north = cross(d, east) * (1 / max_f(length(east), 1e-12f));
    const float width = light->patch.extent.x * 2 * PI / (float)size.width;
    const float height = light->patch.extent.y * PI / (float)size.height;
    return (Vec2){width * length(reproject_differential(east, &light->hit, hit)),
                  height * length(reproject_differential(north, &light->hit, hit))};
}

static bool reproject(Context *ctx, Reprojector *state, const VirtualLight *light) {
    const View *view = state->view;
    const LightProbe *probe = &view->set->projection.probes[light->probe];
    if (state->limits.texels && light->patch.level > 0)
        return virtual_light_split(ctx, probe, light, false, &state->split);
    const ProxyHit hit = hit_from(&light->hit, probe->position - view->position);
    const float weight = view_probe_weight(view, light->probe, &light->hit);
    if (!(hit_jacobian(&hit) > 0 && weight > 0))
        return true;

    const Vec2 extent = subtended_angles(light, probe->panorama->size, &hit);
    const float excess = max_f(extent.x, extent.y) / state->limits.widest;
    if (excess > 1 && patch_can_split(&light->patch, extent.x > extent.y))
        return virtual_light_split(ctx, probe, light, extent.x > extent.y, &state->split);

    /* On a surface that the probe saw edge-on, a light's area has no bound. */
    if (!(excess < 64))
        return true;
    const float growth = hit_jacobian(&hit) / hit_jacobian(&light->hit);
    state->queued[state->count] =
        (ReprojectedLight){hit.direction, light->patch.flux * growth, *light};
    state->hits[state->count] = hit;
    state->weight[state->count] = weight;
    return ++state->count < PACKET_RAYS || flush(ctx, state);
}

/* Intersects and reprojects the parts, the latest first, until fewer than `least` are left. */
static bool reproject_parts(Context *ctx, Reprojector *state, size_t least) {
    const Set *set = state->view->set;
    while (state->split.count >= least) {
        VirtualLight packet[PACKET_RAYS];
        const size_t count = min_size(state->split.count, PACKET_RAYS);
        for (size_t k = 0; k < count; k++)
            packet[k] = state->split.items[--state->split.count];
        virtual_lights_intersect(&set->proxy, &set->projection.probes[state->probe], packet, count);
        for (size_t k = 0; k < count; k++)
            if (!reproject(ctx, state, &packet[k]))
                return false;
    }
    return true;
}

bool reproject_lights(Context *ctx, const View *view, size_t first, size_t end, SplitLimits limits,
                      ReprojectedLights *reprojected) {
    const VirtualLight *lights = view->set->projection.lights.items;
    SCOPED(reprojector_free)
    Reprojector state = {.view = view, .limits = limits, .reprojected = reprojected};
    for (size_t i = first; i < end; i++) {
        state.probe = lights[i].probe;
        const bool last = i + 1 == end || lights[i + 1].probe != state.probe;
        if (view->proximity[state.probe] > 0 &&
            !(reproject(ctx, &state, &lights[i]) &&
              reproject_parts(ctx, &state, last ? 1 : PACKET_RAYS) &&
              (!last || flush(ctx, &state))))
            return false;
    }
    return true;
}
