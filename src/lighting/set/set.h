/* A set's surfaces, with panoramas projected on them. */
#pragma once

#include "lighting/set/fill.h"
#include "lighting/set/virtual_light.h"

typedef struct {
    LightProbe *probes;
    size_t probe_count;
    VirtualLights lights; /* Sorted by probe. */
    Fill fill;
    Primaries primaries; /* Of the panoramas. */
} Projection;

typedef struct lumat_set {
    ProxyMesh proxy;
    Projection projection;
} Set;

Set *set_open(Context *ctx, const char *const *names, size_t count);
void set_free(Set *set);

/* Leaves the set as it was if it fails. `degrees` may be NULL. */
bool set_project(Context *ctx, Set *set, const Image *const *panoramas,
                 const lumat_position *positions, const double *degrees, size_t count);

/* As lumat_set_plan(). */
Image *set_plan(Context *ctx, const Set *set, double height, Size size);
