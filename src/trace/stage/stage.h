/* The virtual light stage: a basis image for each light of a dome. */
#pragma once

#include "trace/accel/world.h"
#include "trace/stage/job.h"

bool trace_stage(Context *ctx, const World *world, const lumat_stage_opts *opts, const char *path);

/* A BlockSource for a Stage. It fills each pass that the tiles have room for. */
bool trace_block_with_passes(Context *ctx, const void *stage, TileBlock *block);

/* False if no material of the world gives that pass any light. */
bool world_has_pass(const World *world, Pass pass);

/* What each pixel sees of the subject's surface, for a compositor. */

typedef enum { DATA_ALBEDO, DATA_NORMAL, DATA_POSITION, DATA_DEPTH, DATA_PASSES } DataPass;

/* Fills RGB images of the camera's size. Albedo and normal are means over the pixel, and so are
 * premultiplied. Position and depth are those of its nearest surface. Depth is along the camera's
 * axis. */
bool trace_data_passes(Context *ctx, const World *world, const Pinhole *camera,
                       Image *const images[DATA_PASSES]);
