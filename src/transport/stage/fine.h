/* F: a stage's direct and subsurface light, under each light of the finest dome at irradiance 1.
 *
 * A tile holds a few components, and lists the lights that have any share of them. Each of the
 * first BASE_LIGHTS has its whole mix. A later one has only what it adds to the mean of its two
 * parents, which is nothing unless a shadow's edge passes between those. Glossy pixels are left
 * black. */
#pragma once

#include "transport/stage/stage.h"

enum { MOST_FINE_RANK = 64 };

/* An entry is this, the components' scales, the lights, their mixes, the components, and zeros up
 * to a whole word. A tile with no light has an empty one. */
typedef struct {
    uint32_t rank, count;
} FineHead;

typedef struct {
    Planes planes;
    ListedMixes listed;
} FineTile;

static inline size_t fine_entry_bytes(FineHead head) {
    const size_t rank = head.rank, count = head.count;
    const size_t bytes =
        sizeof head + rank * (sizeof(float) + count + TILE_VALUES) + count * sizeof(uint16_t);
    return divide_up(bytes, sizeof(uint32_t)) * sizeof(uint32_t);
}

/* It points into an entry that is not empty. */
FineTile fine_tile_in(const void *entry);

/* Checks a pass of F, before any of its tiles is used. */
static inline bool fine_verify(Context *ctx, const StageTransport *T, Pass pass) {
    return stage_verify(ctx, T, PART_FINE | PART_FINE << pass);
}

/* Of stored tile k. */
bool fine_tile(Context *ctx, const StageTransport *T, Pass pass, size_t k, FineTile *tile);

static inline const uint8_t *pixel_kinds(const StageTransport *T, size_t k) {
    return stage_tile_entry(T, k, ARRAY_KINDS).data;
}

static inline bool has_glossy_pixels(const StageTransport *T) {
    return T->stored_count > 0 &&
           memchr(pixel_kinds(T, 0), PIXEL_GLOSSY, T->stored_count * TILE_PIXELS);
}

/* sum = F E for one tile. `irradiance` has been through dome_coarsen(), down to BASE_LIGHTS. */
void fine_product(const Kernels *kernels, const FineTile *tile, const Rgb irradiance[FINE_LIGHTS],
                  float sum[TILE_VALUES]);

/* Adds transpose(F) c for one tile. The sums then need dome_refine(), from BASE_LIGHTS on. */
void fine_transposed(const FineTile *tile, const Plane picture, Rgb sums[FINE_LIGHTS]);
