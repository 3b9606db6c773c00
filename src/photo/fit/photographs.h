/* A stage as photographs, each under one lamp of irradiance 1, read a tile at a time. */
#pragma once

#include "base/math/isa.h"
#include "transport/kernels/plane.h"
#include "transport/stage/stage.h"

typedef struct {
    const StageTransport *T;
    const Dome *dome;
    Isa isa;
    bool is_glossy; /* Its pixels get a specular lobe. */
} Photographed;

static inline bool is_imported(const StageSetup *setup) {
    return strcmp(setup->provenance.method, "import") == 0;
}

static inline Vec3 towards_camera(const Photographed *stage) {
    return -stage->T->setup.camera.axes.n;
}

/* The picture that has every `step`th pixel. */
static inline Size thinned_size(Size size, uint32_t step) {
    return (Size){(uint32_t)divide_up(size.width, step), (uint32_t)divide_up(size.height, step)};
}

/* Where each pixel of a tile of that picture is in the whole one, or SIZE_MAX past its edge. */
void pixels_of_tile(Size size, uint32_t step, size_t tile, size_t pixels[TILE_PIXELS]);

/* Fills a plane for each light, for a tile of that picture. False if the tile is empty. */
bool read_photographs(const Photographed *stage, uint32_t step, size_t tile, Plane *photographs);

/* The same for TILE_PIXELS pixels from all over the subject. */
void sample_photographs(const Photographed *stage, Plane *photographs);
