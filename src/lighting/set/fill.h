/* A smooth estimate of the radiance that no probe saw. It interpolates the seen surfaces that are
 * near and face the same way, or the seen sky nearby. Lamps are left out of it. */
#pragma once

#include "lighting/set/probe.h"
#include "lighting/set/proxy.h"

typedef struct {
    Vec3 centre;
    float radius; /* The grid covers all of space, contracted to a ball. This maps half way out. */
    Rgb *nodes;   /* [z][y][x][facing] */
    bool meets_set;
} Fill;

/* free() its nodes even if this fails. */
bool fill_new(Context *ctx, const ProxyMesh *proxy, const LightProbe *probes, size_t count,
              Fill *fill);

Rgb fill_at(const Fill *fill, Vec3 origin, const ProxyHit *hit);
