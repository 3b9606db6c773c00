/* A light probe: a panorama and where it was shot. Rays from the subject gather its dim layer. They
 * could miss its bright layer, so that is cut into small virtual lights that lie on the set. */
#pragma once

#include "image/panorama/split.h"
#include "lighting/set/proxy.h"

typedef struct {
    Vec3 position;
    Image *panorama;
    SplitPanorama split;
} LightProbe;

/* Copies the panorama. Free the probe even if this fails. */
bool probe_new(Context *ctx, const Image *panorama, Vec3 position, LightProbe *probe);
void probe_free(LightProbe *probe);

typedef struct {
    ProxyHit hit; /* As seen from the probe. */
    SkyPatch patch;
    uint32_t probe;
} VirtualLight;

typedef LIST(VirtualLight) VirtualLights;

static inline void virtual_lights_free(VirtualLights *lights) { free(lights->items); }

/* Appends the probe's whole bright layer, as lights that each hold a small part of its energy. */
bool virtual_lights_of_probe(Context *ctx, const ProxyMesh *proxy, const LightProbe *probe,
                             uint32_t index, VirtualLights *lights);

/* Appends what patch_split() gives. Their hits are left for virtual_lights_intersect(). */
bool virtual_light_split(Context *ctx, const LightProbe *probe, const VirtualLight *light,
                         bool by_width, VirtualLights *parts);

void virtual_lights_intersect(const ProxyMesh *proxy, const LightProbe *probe, VirtualLight *lights,
                              size_t count);
