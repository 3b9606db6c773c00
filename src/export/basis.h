/* One EXR for each light, and the .lp file that lists them. */
#pragma once

#include "export/folder.h"
#include "transport/stage/stage.h"

/* The folder exists. One frame of many has no .lp file. */
bool export_basis(Context *ctx, const StageTransport *T, const Dome *dome, bool half,
                  const char *folder, FrameTag frame);
