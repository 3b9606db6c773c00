/* export --to normals, and export --to web. */
#pragma once

#include "app/command.h"

Exit export_normals(lumat_context *ctx, const Arguments *args);
Exit export_web(lumat_context *ctx, const Arguments *args);
