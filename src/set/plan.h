/* A set's floor plan. */
#pragma once

#include "set/set.h"

/* As lumat_set_plan(). */
Image *set_plan(Context *ctx, const Set *set, double height, Size size);
