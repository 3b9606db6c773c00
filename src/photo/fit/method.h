/* How one subject's pictures are best predicted, as found by leaving its photographs out. */
#pragma once

#include "photo/fit/kriging.h"
#include "photo/fit/reflectance.h"

typedef struct {
    Shading shading;
    PredictionWay way;
    Kriging kriging;
} PredictionMethod;

/* Free its kriging even if this fails. */
bool choose_method(Context *ctx, const Photographed *stage, PredictionMethod *method);

/* Leaves a tile's residuals in place of its photographs. It fits them first, unless `is_fitted`. */
bool fit_by_method(Context *ctx, const PredictionMethod *method, Plane *photographs, bool is_fitted,
                   Reflectance *fit);
