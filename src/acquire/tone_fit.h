/* A camera's curve, from the sums that linear light would satisfy. */
#pragma once

#include "acquire/survey.h"

/* Sets the survey's tone, given its gains and rooms. It stays linear unless the evidence is clear.
 * Photographs cannot show the curve's scale, so it keeps the step from the black frame to the white
 * one. */
bool fit_tone(Context *ctx, Survey *survey);
