/* A set's surfaces, with panoramas projected on them. */
#pragma once

#include "lighting/set/fill.h"
#include "lighting/set/probe.h"

#include <lumat/lighting.h>

typedef struct {
    LightProbe *probes;
    size_t probe_count;
    VirtualLights lights; /* Sorted by probe. */
    Fill fill;
    Primaries primaries; /* Of the panoramas. */
    uint64_t stamp;
} Projection;

typedef struct lumat_set {
    ProxyMesh proxy;
    Projection projection;
} Set;

Set *set_open(Context *ctx, const char *const *names, size_t count);
void set_free(Set *set);

/* Leaves the set as it was if it fails. */
bool set_project(Context *ctx, Set *set, const Image *const *panoramas, const lumat_viewpoint *from,
                 size_t count);

/* As lumat_set_plan(). */
Image *set_plan(Context *ctx, const Set *set, double height, Size size);
