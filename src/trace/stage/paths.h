/* The light of each of a dome's lights on a few pixels. All the lights share the camera's paths. */
#pragma once

#include "trace/path/denoise.h"
#include "trace/stage/job.h"

/* Rows are whole steps long. */
enum { ROW_STEP = 16, BASE_STRIDE = (BASE_LIGHTS + ROW_STEP - 1) / ROW_STEP * ROW_STEP };

/* Sums over paths. A pixel's row has one for each light, and `stride` in all. */
typedef struct {
    Window region; /* The pixels that have guides, and rows of subsurface and bounced light. */
    size_t stride;
    Guide *guides;
    Rgb *rows;
    uint32_t first_row[LAYER_COUNT]; /* Direct light has rows for one tile. */

    /* With walks and a fine dome: the subsurface light of its BASE_LIGHTS, in rows of BASE_STRIDE.
     */
    Rgb *base_rows;
} StageSums;

/* Traces a window of the region that is no larger than a tile, whose alpha and ground then count
 * the paths that hit something. With no tile the window is an apron, and needs no direct light. */
#define trace_stage_paths PER_ISA(trace_stage_paths)
bool trace_stage_paths(Context *ctx, const Stage *stage, Window window, const StageSums *sums,
                       Tile *tile);

/* Adds the light of a window's exits to its rows of subsurface light, but for those of soft lights.
 */
#define add_exit_rows PER_ISA(add_exit_rows)
bool add_exit_rows(Context *ctx, const Stage *stage, Window window, const ExitCells *exits,
                   const StageSums *sums);

/* Light i has irradiance Omega_i, or radiance b_i, so that all together are a white dome. */
static inline float light_strength(const Stage *stage, size_t light) {
    return stage->soft ? 1 : (float)stage->dome->solid_angles[light];
}
