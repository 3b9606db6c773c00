/* How ExitCells are made from paths, and become vertices again. */
#pragma once

#include "trace/path/wavefront.h"
#include "trace/stage/exit_cells.h"

typedef struct {
    uint64_t key;
    Vec3 sum; /* Of its ends' positions, with their weights. */
} CellKey;

typedef struct {
    float beta[3];
    uint16_t cell, place;
} Exit;

/* Start it zeroed but for its first three fields, and declare it SCOPED(exit_gathering_free). */
typedef struct {
    const Pinhole *camera;
    uint32_t paths;   /* Of each pixel. */
    float coarseness; /* Cells of 1 are fine enough for a sun's shadow. */
    ExitCells made;
    LIST(CellKey) keys;
    LIST(Exit) exits;
    uint16_t *table; /* Cells by the hash of their keys, from 1. */
} ExitGathering;

static inline void exit_gathering_free(ExitGathering *gathering) {
    exit_cells_free(&gathering->made);
    free(gathering->keys.items);
    free(gathering->exits.items);
    free(gathering->table);
}

/* It should be finished before another wavefront is added. */
static inline bool is_nearly_full(const ExitGathering *gathering) {
    return gathering->keys.count > 1 << 13 || gathering->exits.count > 1 << 18;
}

/* `place` is each lane's pixel in the tile. */
#define gather_exits PER_ISA(gather_exits)
bool gather_exits(Context *ctx, ExitGathering *gathering, const Vertex *v, UInt place);

/* Fills zeroed cells, and leaves the gathering empty. */
#define finish_exit_cells PER_ISA(finish_exit_cells)
bool finish_exit_cells(Context *ctx, ExitGathering *gathering, ExitCells *exits);

/* `cell` is each lane's number. */
typedef void CellShader(void *state, const Vertex *v, UInt cell);

#define shade_exit_cells PER_ISA(shade_exit_cells)
void shade_exit_cells(const World *world, const ExitCells *exits, CellShader *shade, void *state);

/* Its fourth lane is 0. */
INLINE Rgb share_of_cell(const ExitShare *share) {
    Rgb beta = load_four_halves((const Half *)share);
    beta[3] = 0;
    return beta;
}
