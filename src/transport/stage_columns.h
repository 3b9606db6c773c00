/* A stage's T, light by light. */
#pragma once

#include "transport/stage.h"

/* RGBA. */
Image *stage_basis_image(Context *ctx, const StageTransport *T, uint32_t light);

/* transpose(T) c: each basis image times the picture, summed over pixels. */
bool stage_multiply_transposed(Context *ctx, const StageTransport *T, const float *rgb,
                               float *sums);
