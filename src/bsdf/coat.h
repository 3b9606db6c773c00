/* How much light a plastic's clear coat lets through to the body beneath it. */
#pragma once

#include "bsdf/microfacet.h"

enum { COAT_ANGLES = 64 };

typedef struct {
    Facets facets;
    float ior;
    bool lossless; /* Otherwise light that meets a second facet is lost, as in Mitsuba. */
    float internal_reflectance;       /* Of the body's diffuse light, back into the body. */
    float transmittance[COAT_ANGLES]; /* Of a rough coat, at even steps of the cosine. */
} Coat;

/* Integrates the tables, from the fields above them. */
void coat_tabulate(Coat *coat);

float coat_transmittance(const Coat *coat, float cosine);
