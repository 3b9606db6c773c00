/* A photographed stage under lamps that lie between its lights. reflectance.h has the method. */
#pragma once

#include "photo/fit/method.h"

/* Either is NULL where it is not kept. */
typedef struct {
    Reflectance *reflectance;
    Plane *residuals; /* One for each light. */
} FittedTile;

/* The first `count` tiles keep their fits, and the first `with_residuals` those too. */
typedef struct {
    uint32_t step;
    size_t count, with_residuals;
    FittedTile *tiles;
} FittedTiles;

/* What lasts from frame to frame. Start it zeroed. */
typedef struct {
    bool is_ready;
    uint64_t identity; /* Of the stage. */
    PredictionMethod method;
    FittedTiles kept[2]; /* Of the whole picture, and of a thinned one. */
} Predictor;

/* Starts afresh, unless it is ready for a stage of this identity. */
bool predictor_open(Context *ctx, const Photographed *stage, uint64_t identity,
                    Predictor *predictor);

/* Leaves it zeroed. */
void predictor_free(Predictor *predictor);

/* Declare it SCOPED(predicted_lamps_free). */
typedef LIST(PredictedLamp) PredictedLamps;

void predicted_lamps_free(PredictedLamps *lamps);

/* A lamp outside the dome moves to its rim. */
bool add_predicted_lamp(Context *ctx, const Predictor *predictor, const Dome *dome, Vec3 direction,
                        Rgb irradiance, PredictedLamps *lamps);

typedef struct {
    uint32_t step; /* Only the pixels that kept_pixel() names get the light. */
    bool keep_fits;
    Progress progress;
} PredictionOptions;

/* Adds their light to a picture of the camera's size. */
bool predict_lamps(Context *ctx, const Photographed *stage, Predictor *predictor,
                   const PredictedLamps *lamps, PredictionOptions options, Image *picture);
