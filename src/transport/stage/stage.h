/* A light stage's T: one basis image per light, in tiles of 16 x 16 pixels.
 *
 * A tile holds all its lights together, in half floats with a scale per light, so that a relight
 * reads the file once from front to back. Empty tiles are left out.
 *
 * A compressed tile holds a few components in place of its lights. Each has a plane, and a mix
 * that says how much of it each light has. */
#pragma once

#include "image/image.h"
#include "transport/dome/dome.h"
#include "transport/file/metadata.h"
#include "transport/kernels/plane.h"
#include "transport/stage/tile.h"

/* What a stage is, apart from its pixels. */
typedef struct {
    Pinhole camera;
    Provenance provenance;
    uint32_t lights, triangle_count;
    const float *directions;   /* x, y, z for each light. */
    const uint32_t *triangles; /* Three lights each, counter-clockwise from outside. */
    Bytes scene; /* As scene_pack() made it. Only a stage that has it has bounced light. */
    const float *bounced_scales; /* With a scene or passes: each light's solid angle over pi. */
    bool has_subsurface;         /* With a scene: its tiles store Tile.returned. */
    bool has_fine;               /* With a scene: its direct light is on the fine dome too. */
    unsigned passes;             /* Those after PASS_ALL that are stored. */
    Rgb ground_albedo;           /* With PASS_GROUND. */
} StageSetup;

static inline bool has_pass(const StageSetup *setup, Pass pass) {
    return setup->passes >> pass & 1;
}

/* Its parts, but for T's own. */
unsigned parts_of_setup(const StageSetup *setup);

typedef struct {
    StageSetup setup;
    size_t stored_count;
    const uint32_t *tile_ids; /* Ascending. Tiles are numbered in rows, from the top left. */
    const Half *planes;       /* [stored tile][light][channel][pixel] */
    const float *scales;      /* [stored tile][light] */
    const Half *alpha;        /* [stored tile][pixel] */

    /* If compressed. `planes` is then NULL, and the scales are the components'. */
    const int8_t *components;    /* [component][channel][pixel] */
    const Half *mixes;           /* [component][mix_stride(lights)] */
    const float *light_scales;   /* A light's mixes are in this unit. */
    const uint64_t *rank_starts; /* Each stored tile's first component, then their count. */
    double psnr;

    /* As the file has them. */
    const Container *file;
    unsigned parts;
    const void *arrays[TILE_ARRAY_COUNT];
    const uint64_t *starts[TILE_ARRAY_COUNT]; /* As rank_starts, for each array of components. */
} StageTransport;

/* A second set of components can correct the rounding of the first. */
static inline size_t highest_rank(size_t lights) { return 2 * lights; }

/* Stored tile k's lights, or its components. */
static inline Planes tile_planes(const StageTransport *T, size_t k) {
    if (!T->mixes)
        return (Planes){T->planes + k * T->setup.lights * TILE_VALUES,
                        T->scales + k * T->setup.lights, T->setup.lights, false};
    const size_t first = T->rank_starts[k];
    return (Planes){T->components + first * TILE_VALUES, T->scales + first,
                    T->rank_starts[k + 1] - first, true};
}

static inline TileTarget tile_target(const Image *picture, size_t tile) {
    const Window window = tile_window(picture->size, tile);
    const size_t width = picture->size.width;
    return (TileTarget){image_pixel(picture, window.y * width + window.x),
                        width * picture->channels, window.width, window.height, picture->channels};
}

/* The first stored tile at or after `tile`. */
size_t first_stored(const StageTransport *T, size_t tile);

/* False if the tile is empty. */
static inline bool find_stored(const StageTransport *T, size_t tile, size_t *k) {
    *k = first_stored(T, tile);
    return *k < T->stored_count && T->tile_ids[*k] == tile;
}

/* Gives back the memory that reading its tiles has taken. */
void stage_forget(const StageTransport *T);

/* T points into the container, which must outlive it. Its tiles have not been verified. */
bool stage_read(Context *ctx, const Container *container, StageTransport *T);

/* What the plain product reads. */
enum { MAIN_PARTS = PART_EXACT | PART_COMPRESSED | PART_COMMON | PART_GROUND };

/* Checks those of these parts that T has against their checksums. */
bool stage_verify(Context *ctx, const StageTransport *T, unsigned parts);

/* Stored tile k's entry in one of the arrays that T has. */
Bytes stage_tile_entry(const StageTransport *T, size_t k, TileArrayId id);

/* T itself, or one of its passes, or the bounced light of one, as a stage. It is verified. */
bool stage_pass(Context *ctx, const StageTransport *T, Pass pass, bool bounced,
                StageTransport *form);

/* The ground's part of the alpha of pixel i in stored tile k. */
static inline float ground_alpha(const StageTransport *T, size_t k, size_t i) {
    const Half *ground = T->arrays[ARRAY_GROUND];
    return ground ? half_to_float(ground[k * TILE_PIXELS + i]) : 0;
}

/* T w, a tile at a time. Declare it SCOPED(stage_product_free). */
typedef struct {
    const StageTransport *T;
    Kernels kernels;
    float *weights; /* As T's form needs them. NULL if all are zero. */
    bool stays_positive;
} StageProduct;

bool stage_product_new(Context *ctx, const StageTransport *T, const float *weights,
                       StageProduct *product);
void stage_product_free(StageProduct *product);

/* Fills `sum`, which starts a cache line, for stored tile k. */
bool stage_product_tile(Context *ctx, const StageProduct *product, size_t k,
                        float sum[TILE_VALUES]);

/* Writes that sum, no lower than `least`, with the tile's alpha. Call end_streams() afterwards. */
void stage_put_tile(const Kernels *kernels, const StageTransport *T, size_t k, const float *sum,
                    float least, Image *picture);

typedef enum { EMPTY_TILES_CLEARED, EMPTY_TILES_KEPT } EmptyTiles;

/* picture = T w for each frame, with r, g, b weights for each light, one frame after another.
 * The pictures have the camera's size. */
bool stage_relight(Context *ctx, const StageTransport *T, const float *weights,
                   Image *const *pictures, size_t frames, EmptyTiles empty_tiles);

/* The plain product, in which a compressed stage's error can make dark pixels negative. */
bool stage_multiply(Context *ctx, const StageTransport *T, const float *weights, size_t frames,
                    float *rgb);

/* RGBA. */
Image *stage_basis_image(Context *ctx, const StageTransport *T, uint32_t light);

/* Stored tile k of each basis image. */
void stage_tile_basis(const StageTransport *T, size_t k, Plane *basis);

/* Adds that tile's pixel `from` to pixel `to` of each plane. */
void stage_pixel_basis(const StageTransport *T, size_t k, size_t from, Plane *basis, size_t to);

/* transpose(T) c: each basis image times the picture, summed over pixels. */
bool stage_multiply_transposed(Context *ctx, const StageTransport *T, const float *rgb,
                               float *sums);

/* Adds stored tile k's part of that to each light's sum. */
void stage_tile_transposed(const StageTransport *T, size_t k, const Plane picture, Rgb *sums);

/* It points into the dome. */
StageSetup stage_of_dome(const Dome *dome, Pinhole camera, Provenance provenance);
