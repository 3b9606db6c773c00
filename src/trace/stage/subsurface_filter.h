/* The subsurface filter of denoise.h for a frame's one picture, with a pixel in each lane. */
#pragma once

#include "trace/path/denoise.h"
#include "transport/stage/tile.h"

/* What the filter reads of a pixel's neighbours. Only pixels of one group are averaged, and group 0
 * has no surface. */
enum { GUIDE_GROUP, GUIDE_POSITION, GUIDE_NORMAL = 4, GUIDE_LEAVING = 7, GUIDE_PLANES = 10 };

/* A tile's Guides, in planes. */
typedef struct {
    float planes[GUIDE_PLANES][TILE_PIXELS];
    float footprint[TILE_PIXELS];
    float per_distance2[4][TILE_PIXELS]; /* For each of subsurface_widths(). */
    float brought[3][TILE_PIXELS];       /* What its walks should bring back. */
    bool is_reflected[TILE_PIXELS];      /* The body lies behind a mirror or glass. */
} SubsurfaceGuides;

/* Both are NULL where there is no such tile, or it has no subsurface light. */
typedef struct {
    const SubsurfaceGuides *guides;
    const Rgb *light;
} SubsurfaceTile;

/* Filters the middle one of 3 x 3 tiles. */
typedef void SubsurfaceFilter(const SubsurfaceTile tiles[9], Rgb filtered[TILE_PIXELS]);
DECLARE_PER_ISA(SubsurfaceFilter, filter_subsurface);
