/* A medium's phase function, in the form of a BSDF with no cosine. */
#pragma once

#include "trace/bsdf/bsdf.h"

/* Henyey and Greenstein's, of mean cosine g. Its frame must have wo along +Z. */
#define phase_at PER_ISA(phase_at)
void phase_at(const Float *g, Bsdf *node);
