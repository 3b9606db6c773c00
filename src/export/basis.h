/* A stage as a folder of EXRs. */
#pragma once

#include "dome/dome.h"

/* Of the folder and a light's number, from 1. */
#define BASIS_PATH "%s/light_%04zu.exr"

/* The .lp file comes last, so an export that was cut short has none to be mistaken for whole. */
bool export_basis(Context *ctx, const StageTransport *T, const Dome *dome, bool half,
                  const char *folder);
