/* A set's floor plan. */
#pragma once

#include "set/view.h"

/* As lumat_set_plan(). */
Image *set_plan(Context *ctx, const Set *set, double height, Size size);
