/* Stores each tile of a stage at the lowest rank that a PSNR allows. */
#pragma once

#include "transport/stage.h"

/* The PSNR holds for each light alone, and for all of them together. */
bool stage_compress(Context *ctx, const StageTransport *T, double psnr, bool dome_only,
                    const char *path);
