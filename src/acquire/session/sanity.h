/* Photographs that cannot be what they should. Each refusal also tells the rig which to retake. */
#pragma once

#include "acquire/calibrate/sample_grid.h"
#include "acquire/session/camera.h"

/* The picture has more light than `black`, by more than noise and flicker could give it. */
bool is_lit(const Image *picture, const Image *black);

/* These fail. `is_late` says that the light came one photograph after the white frame. */
bool refuse_unlit(Context *ctx, const Camera *camera, size_t white_frame, bool is_late);
bool refuse_repeat(Context *ctx, Camera *camera, size_t frame);
bool refuse_misfit(Context *ctx, const Camera *camera);

/* Refuses copies, and slides whose photograph and their inverse's do not add up to white. */
bool check_sanity(Context *ctx, Camera *camera, const SampleGrid *samples);
