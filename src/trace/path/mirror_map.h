/* Where a device's pixels land by way of mirrors.
 *
 * No shadow ray finds a pinhole in a mirror. So the device sends a lattice of thin beams through
 * its mirrors, and another path is merged with each beam that covers its vertex. A beam knows how
 * it widens (Igehy 1999), which gives the vertex's place on the film and the light's density. Only
 * the edges of shadows and of mirrors are as coarse as the lattice, and it gets finer with more
 * paths. */
#pragma once

#include "base/jobs/parallel.h"
#include "trace/bsdf/bsdf.h"
#include "trace/path/sampling.h"

typedef struct {
    Vec3 low, high;
} Bounds;

/* One beam, at a surface that can scatter it. */
typedef struct {
    Vec3 position, direction;
    Vec3 per_cell[2]; /* Dotted with an offset from the position: how many cells across and down. */
    Rgb spread;       /* Its throughput, over its cross-section for a film at a distance of 1. */
    Bounds bounds;
    Vec2 cell;      /* Its middle, on the lattice. */
    float reach;    /* How far the surface may lie before or behind the position. */
    int32_t depth;  /* Its segments. */
    uint64_t order; /* Landings that are near in this order are mostly near in space. */
} Landing;

typedef LIST(Landing) Landings;

/* A zeroed one is empty. */
typedef struct {
    Landings landings;
    Bounds *tree; /* Node n has the children 2n and 2n + 1, and leaf `leaves + k` is landing k. */
    uint32_t leaves;
    float cell_width; /* In the device's pixels. */
    Size size;        /* Of the device. */
} MirrorMap;

/* `mode` is that of the device's own paths. `paths` is how many will be merged with the map. */
bool mirror_map_new(Context *ctx, const World *world, const Pinhole *device, TransportMode mode,
                    const Sampling *sampling, double paths, MirrorMap *map);
void mirror_map_free(MirrorMap *map);

/* The next landing that covers a point, with the point's place on the film, or NULL. `node` holds
 * the search's progress, and starts at 1. */
const Landing *mirror_map_next(const MirrorMap *map, Vec3 point, uint32_t *node, Vec2 *film);

/* The tracing of a map. Each row of the lattice is a Step. */
typedef struct {
    const World *world;
    Pinhole lattice;
    TransportMode mode;
    Sampling sampling; /* A cell's paths all start alike, and choose different lobes. */
    Landings *rows;
} LatticeJob;

typedef bool LatticeStep(Context *ctx, void *job, size_t row);
DECLARE_PER_ISA(LatticeStep, trace_lattice_row);
