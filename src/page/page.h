/* A stage as a page that needs no server. */
#pragma once

#include "relight/light_stage.h"

#include <lumat/export.h>

bool export_page(Context *ctx, LightStage stage, const lumat_web_opts *opts, const char *folder);
