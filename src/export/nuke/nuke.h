/* A Nuke script of stock nodes that computes T w. python/lumat_nuke.py knows its names. */
#pragma once

#include "export/folder.h"
#include "export/nuke/keys.h"

#include <lumat/export.h>

/* Writes relight.nk, beside the basis images. */
bool export_nuke_script(Context *ctx, LightStage stage, const lumat_export_opts *opts,
                        const Shot *shot, const ExportFolder *folder);

/* The build makes this table from src/export/nuke/colour.py. */
typedef struct {
    const char *name;
    Bytes text;
} NukeScript;
extern const NukeScript NUKE_SCRIPTS[];
