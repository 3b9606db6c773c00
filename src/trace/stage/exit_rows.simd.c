/* A stage's subsurface light: each cell under each light, and then each pixel's shares of those. */
#include "trace/stage/exit_gathering.h"
#include "trace/stage/fine_visibility.h"
#include "trace/stage/paths.h"

enum { AT_ONCE = 2 * ROW_STEP, VECTORS = 4 * AT_ONCE / LANES };

typedef struct {
    const Stage *stage;
    FineVisibility *visibility; /* Geodesic domes all begin with the same lights. */
    size_t first, end;
    Rgb (*cells)[AT_ONCE];
} Lights;

static void light_cells(void *state, const Vertex *v, UInt cell) {
    const Lights *lights = state;
    if (lights->first == 0)
        offer_scout(lights->visibility, v);
    for (size_t light = lights->first; light < lights->end; light++) {
        const Vector direction = v_splat(dome_direction(lights->visibility->dome, light));
        const Mask lanes = facing(v, direction);
        if (!any(lanes) || is_all_hidden(lights->visibility, light))
            continue;
        Spectrum f;
        const Spectrum L = light_of_dome(lights->visibility, v, light, lanes, &f);
        scatter4(lights->cells[0] + (light - lights->first), cell * AT_ONCE, v_with(L, ZERO),
                 has_light(L));
    }
}

static void add_to_row(const Float sums[VECTORS], const Lights *lights, size_t stride, Rgb *row) {
    for (size_t at = 0; at < VECTORS && 4 * lights->first + at * LANES < 4 * stride; at++) {
        float *values = (float *)(row + lights->first) + at * LANES;
        store_floats(values, load_floats(values) + sums[at] * (float)lights->stage->sampling.spp);
    }
}

static void add_shares(const Lights *lights, Window window, const ExitCells *exits,
                       const StageSums *sums) {
    for (size_t place = 0; place < TILE_PIXELS; place++) {
        if (exits->starts[place] == exits->starts[place + 1])
            continue;
        Float total[VECTORS] = {ZERO};
        for (size_t k = exits->starts[place]; k < exits->starts[place + 1]; k++) {
            const ExitShare *share = &exits->shares.items[k];
            const Float beta = repeat_quad(share_of_cell(share));
#pragma GCC unroll 8
            for (size_t at = 0; at < VECTORS; at++)
                total[at] +=
                    beta * load_floats((const float *)lights->cells[share->cell] + at * LANES);
        }
        const size_t pixel = (window.y - sums->region.y + place / TILE_SIDE) * sums->region.width +
                             window.x - sums->region.x + place % TILE_SIDE;
        if (!lights->stage->soft)
            add_to_row(total, lights, sums->stride,
                       sums->rows + (sums->first_row[LAYER_SUBSURFACE] + pixel) * sums->stride);
        if (sums->base_rows)
            add_to_row(total, lights, BASE_STRIDE, sums->base_rows + pixel * BASE_STRIDE);
    }
}

bool add_exit_rows(Context *ctx, const Stage *stage, Window window, const ExitCells *exits,
                   const StageSums *sums) {
    SCOPED(restore_denormals) const uint32_t mode = flush_denormals();
    (void)mode;
    const size_t bytes = exits->cells.count * sizeof(Rgb[AT_ONCE]),
                 own = stage->soft ? 0 : stage->dome->lights;
    const size_t count = sums->base_rows && own < BASE_LIGHTS ? BASE_LIGHTS : own;
    SCOPED_MEMORY Rgb(*cells)[AT_ONCE] = allocate_lines(ctx, bytes);
    FineVisibility visibility = {&stage->direct, count > own ? stage->fine : stage->dome};
    for (size_t first = 0; cells && bytes > 0 && first < count; first += AT_ONCE) {
        Lights lights = {stage, &visibility, first, min_size(first + AT_ONCE, count), cells};
        for (size_t light = first < own ? own : first; light < lights.end; light++)
            foresee_light(&visibility, light);
        memset(cells, 0, bytes);
        shade_exit_cells(stage->world, exits, light_cells, &lights);
        add_shares(&lights, window, exits, sums);
    }
    return cells != NULL;
}
