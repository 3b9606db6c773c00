/* The vertices of a tile that direct light can reach. They depend on no light, so they serve any
 * number of frames. */
#pragma once

#include "trace/path/sampling.h"
#include "trace/stage/exit_cells.h"
#include "trace/stage/light_table.h"
#include "trace/stage/subsurface_filter.h"
#include "transport/stage/stage.h"

enum { MOST_FIRST_PATHS = 256 };

/* What becomes of the ends of walks. */
typedef enum { EXITS_AS_VERTICES, EXITS_IN_CELLS, EXITS_LEFT_OUT } Exits;

typedef struct {
    const World *world;
    Pinhole camera;
    uint32_t seed;
    int32_t max_depth;
    uint32_t paths[PIXEL_KINDS];

    /* A plain pixel becomes glossy if it has a lobe whose alpha^2 cos(theta) is below `narrowest`.
     * The cosine counts as at least `least_cosine`. */
    float narrowest, least_cosine;

    /* Shadow rays bend through glass. If not, that light counts as bounced. */
    bool bends, bends_in_media;
    Exits exits;
    unsigned passes; /* Those after PASS_ALL that are wanted too. */
    bool unshadowed; /* No shadow rays are traced. */
    bool all_escape; /* Rough lobes' rays are followed too, so escapes alone give the direct light.
                      */
} FirstHitsJob;

/* How many paths suit a stage's plain or glossy pixels. */
uint32_t paths_of_frames(const StageSetup *setup, bool draft, PixelKind kind);

/* The direct light that this stage's bounced light leaves out. */
FirstHitsJob first_hits_job(const World *world, const Pinhole *camera, const StageSetup *setup,
                            bool draft);

/* A glossy pixel's ray that leaves the scene, and could bring direct light. */
typedef struct {
    float direction[3];
    float pdf; /* Infinite if it has met only mirrors and glass. */
    float beta[3];
    uint32_t place;
} Escape;

/* Start it zeroed, but for the pixels' kinds. Pixels are numbered as in a Tile. */
typedef struct {
    uint8_t kinds[TILE_PIXELS];
    size_t glossy_count;
    LIST(uint32_t) vertices[PIXEL_SKIPPED]; /* As first_hits_packet.h has them. */
    LIST(Escape) escapes;
    ExitCells exits;
    SubsurfaceGuides *guides; /* NULL unless a pixel has subsurface light. */
} FirstHits;

void first_hits_free(FirstHits *hits);
size_t first_hits_bytes(const FirstHits *hits);

/* A tile, and what its stage knows of it. Either array may be NULL. */
typedef struct {
    Window window;
    const Half *gains;    /* Of its uniform pixels. */
    const Half *returned; /* The stage had more paths to find how much light comes back. */
} KnownTile;

typedef bool FirstHitsFunction(Context *ctx, const FirstHitsJob *job, const KnownTile *tile,
                               FirstHits *hits);
DECLARE_PER_ISA(FirstHitsFunction, trace_first_hits);

/* What reaches a tile's first hits. The fourth lanes are 0. */
typedef struct {
    Rgb subsurface[TILE_PIXELS]; /* It is not yet filtered. */
    Rgb direct[PASS_COUNT][TILE_PIXELS];
} TileLight;

/* Adds the light of the kinds of pixel that `lights` is not NULL for. Escapes are left to the
 * caller. */
typedef void DirectLightFunction(const FirstHitsJob *job, const FirstHits *hits,
                                 const DirectLights *const lights[PIXEL_KINDS], TileLight *light);
DECLARE_PER_ISA(DirectLightFunction, add_direct_light);

/* Adds a spot's light, to hits that have no glossy pixels and whose exits are in cells. */
typedef bool SpotLightFunction(Context *ctx, const FirstHitsJob *job, Window window,
                               const FirstHits *hits, const Spot *spot, TileLight *light);
DECLARE_PER_ISA(SpotLightFunction, add_spot_light);

/* A uniform pixel's paths all land within this many pixel widths of its centre's plane. */
#define FLATNESS 0.15f
