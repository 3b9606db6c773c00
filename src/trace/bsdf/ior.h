/* Indices of refraction, by the names that Mitsuba gives them. Case is ignored. */
#pragma once

#include "scene/mitsuba/properties.h"

/* "int_ior" over "ext_ior". Each is a number or a name, and they default to `inside` and air. */
float get_relative_ior(Loader *loader, const Element *plugin, const char *inside);

typedef struct {
    const char *name;
    float eta[3], k[3];
} Conductor;

/* NULL if the name is unknown. */
const Conductor *find_conductor(const char *name);
