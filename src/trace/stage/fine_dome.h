/* The making of F, a stage's direct and subsurface light on the fine dome. */
#pragma once

#include "base/math/isa.h"
#include "trace/stage/job.h"

/* Fills a tile's kinds and gains. */
#define find_pixel_kinds PER_ISA(find_pixel_kinds)
bool find_pixel_kinds(Context *ctx, const Stage *stage, Tile *tile);

/* A tile's picture under each of the FINE_LIGHTS, for each pass that is stored. They are black
 * between tiles. Start it zeroed, and declare it SCOPED(fine_pictures_free). */
typedef struct {
    Plane *of[PASS_COUNT];
} FinePictures;

static inline void fine_pictures_free(FinePictures *pictures) {
    for (Pass pass = PASS_ALL; pass < PASS_COUNT; pass++)
        free(pictures->of[pass]);
}

#define fine_pictures_new PER_ISA(fine_pictures_new)
bool fine_pictures_new(Context *ctx, const Stage *stage, FinePictures *pictures);

/* Fills a tile's `fine`. If it has subsurface light, the first BASE_LIGHTS of PASS_ALL hold that.
 */
#define trace_fine_tile PER_ISA(trace_fine_tile)
bool trace_fine_tile(Context *ctx, const Stage *stage, bool has_subsurface, FinePictures *pictures,
                     Tile *tile);
