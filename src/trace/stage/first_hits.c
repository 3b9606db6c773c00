#include "trace/stage/first_hits.h"

enum { LEAST_PATHS = 16, DRAFT_PATHS = 4 };

/* Subsurface light is filtered, and the stage has found most of its noise already. */
uint32_t paths_of_frames(const StageSetup *setup, bool draft, PixelKind kind) {
    if (draft)
        return kind == PIXEL_GLOSSY ? 2 * DRAFT_PATHS : DRAFT_PATHS;
    const uint32_t wanted =
        setup->provenance.spp / (setup->has_subsurface ? (setup->has_fine ? 2 : 4) : 1);
    uint32_t paths = LEAST_PATHS;
    while (paths < wanted && paths < MOST_FIRST_PATHS)
        paths *= 2;
    return kind == PIXEL_GLOSSY ? (uint32_t)min_size(4 * (size_t)paths, MOST_FIRST_PATHS) : paths;
}

FirstHitsJob first_hits_job(const World *world, const Pinhole *camera, const StageSetup *setup,
                            bool draft) {
    const Provenance *made = &setup->provenance;
    return (FirstHitsJob){
        world,
        *camera,
        made->seed,
        made->max_depth < 0 ? UNLIMITED_DEPTH : made->max_depth,
        {paths_of_frames(setup, draft, PIXEL_PLAIN), paths_of_frames(setup, draft, PIXEL_GLOSSY)},
        .bends = !made->soft_lights,
        .bends_in_media = !made->soft_lights && !setup->has_fine};
}

void first_hits_free(FirstHits *hits) {
    for (PixelKind kind = 0; kind < PIXEL_SKIPPED; kind++)
        free(hits->vertices[kind].items);
    free(hits->escapes.items);
    exit_cells_free(&hits->exits);
    free(hits->guides);
}

size_t first_hits_bytes(const FirstHits *hits) {
    size_t bytes = sizeof *hits + hits->escapes.capacity * sizeof(Escape) +
                   hits->exits.cells.capacity * sizeof(ExitCell) +
                   hits->exits.shares.capacity * sizeof(ExitShare) +
                   (hits->guides ? sizeof *hits->guides : 0);
    for (PixelKind kind = 0; kind < PIXEL_SKIPPED; kind++)
        bytes += hits->vertices[kind].capacity * sizeof(uint32_t);
    return bytes;
}
