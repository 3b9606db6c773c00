/* The vertices of a tile that direct light can reach. They depend on no light, so they serve any
 * number of frames. */
#pragma once

#include "trace/path/denoise.h"
#include "trace/path/sampling.h"
#include "trace/stage/light_table.h"
#include "transport/stage/tile.h"

/* A glossy pixel sees a mirror, glass, or a lobe that is too narrow for the dome's lights. It takes
 * none of its direct light from T. */
typedef enum { PIXEL_PLAIN, PIXEL_GLOSSY, PIXEL_KINDS, PIXEL_SKIPPED = PIXEL_KINDS } PixelKind;

enum { MOST_FIRST_PATHS = 256 };

typedef struct {
    const World *world;
    Pinhole camera;
    uint32_t seed;
    int32_t max_depth;
    uint32_t paths[PIXEL_KINDS];
    float narrowest; /* The least alpha^2 cos(theta) that the dome's lights resolve. */
    bool bends;      /* Shadow rays bend through glass. If not, that light counts as bounced. */
    Pass pass;
    bool unshadowed; /* No shadow rays are traced. */
} FirstHitsJob;

/* A glossy pixel's ray that leaves the scene, and could bring direct light. */
typedef struct {
    float direction[3];
    float pdf; /* Infinite if it has met only mirrors and glass. */
    float beta[3];
    uint32_t place;
} Escape;

/* Start it zeroed, but for pixels to skip. Pixels are numbered as in a Tile. */
typedef struct {
    uint8_t kinds[TILE_PIXELS];
    size_t glossy_count;
    LIST(uint32_t) vertices[PIXEL_KINDS]; /* As first_hits_packet.h has them. */
    LIST(Escape) escapes;
    Guide *guides; /* NULL unless a pixel has subsurface light. */
} FirstHits;

static inline void first_hits_free(FirstHits *hits) {
    for (PixelKind kind = 0; kind < PIXEL_KINDS; kind++)
        free(hits->vertices[kind].items);
    free(hits->escapes.items);
    free(hits->guides);
}

static inline size_t first_hits_bytes(const FirstHits *hits) {
    return sizeof *hits + hits->escapes.capacity * sizeof(Escape) +
           (hits->vertices[PIXEL_PLAIN].capacity + hits->vertices[PIXEL_GLOSSY].capacity) *
               sizeof(uint32_t) +
           (hits->guides ? TILE_PIXELS * sizeof(Guide) : 0);
}

typedef bool FirstHitsFunction(Context *ctx, const FirstHitsJob *job, Window window,
                               FirstHits *hits);
DECLARE_PER_ISA(FirstHitsFunction, trace_first_hits);

/* Adds each pixel's direct and subsurface light, unfiltered. Escapes are left to the caller. */
typedef void DirectLightFunction(const FirstHitsJob *job, const FirstHits *hits,
                                 const DirectLights lights[PIXEL_KINDS],
                                 Rgb light[LAYER_BOUNCED][TILE_PIXELS]);
DECLARE_PER_ISA(DirectLightFunction, add_direct_light);
