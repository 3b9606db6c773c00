/* A Nuke script of stock nodes that computes T w. python/lumat_nuke.py knows its names. */
#pragma once

#include "export/folder.h"
#include "export/shot.h"

#include <lumat/export.h>

/* Writes relight.nk, beside the basis images. */
bool export_nuke_script(Context *ctx, LightStage stage, const lumat_export_opts *opts,
                        const Shot *shot, const ExportFolder *folder);
