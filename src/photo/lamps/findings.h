/* What a fit says of each photograph. */
#pragma once

#include "photo/lamps/solve.h"

/* It stops growing, so that shadows and glints do not outweigh the rest. `mean` is the pixel's. */
static inline float relative_error(float value, float model, float mean) {
    return min_f(fabsf(value - model) / (max_f(value, model) + 0.3f * mean + 1e-30f), 0.3f);
}

/* Fills the findings of all the samples. Their strengths are as measured. */
bool compare_lamps(Context *ctx, const LampProblem *problem, const LampFit *fit,
                   LampFinding *findings);

/* Keeps those parts of the strengths that the subject itself could not have caused: none unless
 * they are `wanted`, and their colours alone unless their `greys` have been borne out. */
bool settle_strengths(Context *ctx, const LampSamples *samples, bool wanted, bool greys,
                      LampFinding *findings);
