/* Indices of refraction, by the names that Mitsuba gives them. Case is ignored. */
#pragma once

#include "base/vector.h"

/* 0 if the name is unknown. */
float dielectric_ior(const char *name);

typedef struct {
    const char *name;
    float eta[3], k[3];
} Conductor;

/* NULL if the name is unknown. */
const Conductor *find_conductor(const char *name);
