/* A stage as photographs, each under one lamp of irradiance 1, read a tile at a time. */
#pragma once

#include "base/math/isa.h"
#include "transport/kernels/plane.h"
#include "transport/stage/stage.h"

/* The specular lobe of a whole subject. A pixel's own starts from it, and stays near it where the
 * photographs cannot tell a broad highlight from diffuse light. Zeroed, there is none. */
typedef struct {
    float alpha, strength;
    bool has_short_tails; /* It is the fourth power of GGX, which is nearly Beckmann's. */
} Gloss;

/* It has the lobe of a subject that nothing is known of. */
#define UNKNOWN_GLOSS ((Gloss){0.3f, 0})

typedef struct {
    const StageTransport *T;
    const Dome *dome;
    Isa isa;
    Gloss gloss;
} Photographed;

/* The lamps of a tile's photographs, and the kind of surface that they light. */
typedef struct {
    const float *directions;
    size_t count;
    Vec3 view; /* Toward the camera. */
    Isa isa;
    Gloss gloss;
    float fresnel;       /* The share of grazing light that a varnish keeps from the paint. */
    const float *places; /* Under near lamps, a Plane of where the pixels are, in lamp distances. */

} Shading;

static inline bool is_imported(const StageSetup *setup) {
    return strcmp(setup->provenance.method, "import") == 0;
}

static inline Shading shading_of(const Photographed *stage) {
    return (Shading){stage->dome->directions, stage->dome->lights, -stage->T->setup.camera.axes.n,
                     stage->isa, stage->gloss};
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
