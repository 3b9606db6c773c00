/* A probe's bright layer, cut into small virtual lights that lie on the set. */
#pragma once

#include "lighting/set/probe.h"
#include "lighting/set/proxy.h"

/* A block of the probe's mipmap, or a part of one texel. */
typedef struct {
    ProxyHit hit;        /* As seen from the probe. */
    Rgb flux;            /* Radiance times solid angle, at the probe. */
    Vec2 centre, extent; /* In texels. */
    uint32_t probe;
    int level;
} VirtualLight;

typedef LIST(VirtualLight) VirtualLights;

/* A list that frees itself, when declared SCOPED(virtual_lights_free). */
void virtual_lights_free(VirtualLights *lights);

/* Appends the probe's whole bright layer, as lights that each hold a small part of its energy.
 * Neighbours in the list are neighbours in the panorama. */
bool virtual_lights_of_probe(Context *ctx, const ProxyMesh *proxy, const LightProbe *probe,
                             uint32_t index, VirtualLights *lights);

/* Appends a block's quarters, or halves a part of a texel by width or by height. Their hits are
 * left for virtual_lights_intersect(). */
bool virtual_light_split(Context *ctx, const LightProbe *probe, const VirtualLight *light,
                         bool by_width, VirtualLights *parts);

/* False for a part of a texel that is too narrow to halve again. */
static inline bool virtual_light_can_split(const VirtualLight *light, bool by_width) {
    return (by_width ? light->extent.x : light->extent.y) > 1.0f / 256;
}

void virtual_lights_intersect(const ProxyMesh *proxy, const LightProbe *probe, VirtualLight *lights,
                              size_t count);
