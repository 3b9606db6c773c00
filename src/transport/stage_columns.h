/* A stage's T, light by light. */
#pragma once

#include "transport/plane.h"
#include "transport/stage.h"

/* RGBA. */
Image *stage_basis_image(Context *ctx, const StageTransport *T, uint32_t light);

/* Stored tile k of each basis image. */
void stage_tile_basis(const StageTransport *T, size_t k, Plane *basis);

/* Adds that tile's pixel `from` to pixel `to` of each plane. */
void stage_pixel_basis(const StageTransport *T, size_t k, size_t from, Plane *basis, size_t to);

/* transpose(T) c: each basis image times the picture, summed over pixels. */
bool stage_multiply_transposed(Context *ctx, const StageTransport *T, const float *rgb,
                               float *sums);
