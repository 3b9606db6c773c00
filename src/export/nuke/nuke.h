/* A shot for Nuke: its basis images, a group of stock nodes, and the OpenFX node. */
#pragma once

#include "export/folder.h"
#include "export/nuke/camera.h"
#include "relight/shot/shot.h"

#include <lumat/export.h>

/* What a script must know of each frame of a shot. Declare it SCOPED(keys_free). */
typedef struct {
    KeyRange range;
    double *weights;                      /* [frame][light][channel] */
    double *rotations;                    /* [frame] */
    double *positions;                    /* [frame][axis] */
    double *cameras;                      /* [frame][CAMERA_KEYS] */
    float *white;                         /* The weights of a white dome. */
    bool has_traced_light, is_compressed; /* In any frame. */
} Keys;

void keys_free(Keys *keys);

/* Writes the shot's basis images, and with `opts->nuke` its script and its traced light. */
bool export_shot(Context *ctx, Shot *shot, const lumat_export_opts *opts, const char *folder);

/* These write relight.nk, and node.nk with its lighting file, beside the basis images. */
bool export_group_script(Context *ctx, const Shot *shot, const Keys *keys,
                         const ExportFolder *folder);
bool export_node_script(Context *ctx, const Shot *shot, const Keys *keys,
                        const ExportFolder *folder);

/* Writes the subject's picture less the plain product with T, and any shadow as a layer. */
bool export_traced(Context *ctx, Relighter *relighter, const Lighting *lighting, bool half,
                   const char *path);

/* The build makes this table from colour.py. */
typedef struct {
    const char *name;
    Bytes text;
} NukeScript;
extern const NukeScript NUKE_SCRIPTS[];
