/* One EXR for each light, and the .lp file that lists them. */
#pragma once

#include "dome/dome.h"
#include "transport/stage.h"

/* The folder exists. */
bool export_basis(Context *ctx, const StageTransport *T, const Dome *dome, bool half,
                  const char *folder);
