/* A stage's tiles: where they lie in the picture, and the arrays that the file has for each. */
#pragma once

#include "base/jobs/parallel.h"
#include "image/image.h"
#include "transport/file/container.h"
#include "transport/kernels/kernels.h"

#include <stdbool.h>

/* Parts of a stage's light, by what happens where the camera's ray first lands. */

/* The last four sum to the first. Specular light includes refraction, and subsurface light that of
 * media. */
typedef enum {
    PASS_ALL,
    PASS_DIFFUSE,
    PASS_SPECULAR,
    PASS_SUBSURFACE,
    PASS_GROUND,
    PASS_COUNT
} Pass;

/* Sets of them have a bit for each. */
enum { LOBE_PASSES = 1 << PASS_DIFFUSE | 1 << PASS_SPECULAR | 1 << PASS_SUBSURFACE };

/* Whether a pass is needed in a pixel of this coverage, of which the ground has a part. The
 * ground's light is known without one, except where it shares a pixel with the subject. */
static inline bool pass_is_needed(Pass pass, float alpha, float ground) {
    return pass == PASS_GROUND ? ground > 0 && alpha > ground
                               : pass == PASS_ALL || ground == 0 || alpha > ground;
}

/* The part of the picture that a tile covers. Tiles on the right and bottom may be cut short. */
typedef struct {
    uint32_t x, y, width, height;
} Window;

static inline size_t tiles_across(Size size) { return divide_up(size.width, TILE_SIDE); }
static inline size_t tile_count(Size size) {
    return tiles_across(size) * divide_up(size.height, TILE_SIDE);
}

static inline Window tile_window(Size size, size_t tile) {
    const uint32_t x = (uint32_t)(tile % tiles_across(size)) * TILE_SIDE;
    const uint32_t y = (uint32_t)(tile / tiles_across(size)) * TILE_SIDE;
    return (Window){x, y, (uint32_t)min_size(TILE_SIDE, size.width - x),
                    (uint32_t)min_size(TILE_SIDE, size.height - y)};
}

/* Of a preview's pixels, the middle one of each `step` along a side is kept. */
static inline size_t kept_pixel(size_t k, size_t side, uint32_t step) {
    return (2 * k + 1) * side / (2 * divide_up(side, step));
}

/* A tile's part of an RGB or RGBA picture, as [channel][pixel], with zeros past its edges. */
void tile_of_picture(const Image *picture, size_t tile, float values[TILE_VALUES]);

enum { MOST_RETURNED = 1000 };

/* How a pixel's direct light is traced. Stages hold these values, so they never change. */
typedef enum {
    PIXEL_PLAIN = 0,
    PIXEL_GLOSSY = 1,  /* It sees a mirror, glass, or a lobe that is too narrow for a dome. */
    PIXEL_UNIFORM = 2, /* The vertex at its centre, times a gain, can stand for all its paths. */
    PIXEL_SKIPPED = 3
} PixelKind;

/* The kinds that are traced with many paths come first. */
enum { PIXEL_KINDS = PIXEL_UNIFORM };

/* One tile as its maker fills it, from zeros. Pixel (x, y) of the window is 16 y + x. */
typedef struct {
    Window window;
    float *basis;   /* [light][channel][pixel] */
    float *bounced; /* The part of that which is not direct light. NULL if it is not stored. */
    float alpha[TILE_PIXELS];
    float ground[TILE_PIXELS]; /* The part of alpha that is the ground. */
    /* As `basis` and `bounced`, for each other pass that is stored. */
    float *passes[PASS_COUNT][2];
    float returned[TILE_VALUES]; /* Of subsurface light; see denoise_returned(). */
    /* With a fine dome. Each pass's entry is as fit_fine_tile() made it, and the tile owns it. */
    Bytes fine[PASS_COUNT];
    uint8_t kinds[TILE_PIXELS];
    Half gains[TILE_VALUES];
    bool is_empty; /* A maker that left it all zeros may say so, to save time. */
} Tile;

/* How many of its values the subject covers, and their mean under all its lights together. */
float covered_values(const Tile *tile);
float tile_brightness(const Tile *tile, size_t lights);

/* Neighbouring tiles that are made together. They cover the window, in rows. */
typedef struct {
    Window window;
    Tile *tiles;
} TileBlock;

static inline size_t block_tile_count(const TileBlock *block) {
    return tile_count((Size){block->window.width, block->window.height});
}

/* One light's TILE_VALUES in their stored form. Returns their scale. */
float pack_tile_image(const float *values, Half *planes);
void unpack_tile_image(const Half *planes, Rgb scale, float *values);

/* The parts that a stage's file can have. */
enum {
    PART_EXACT = 1 << 0,
    PART_COMPRESSED = 1 << 1,
    PART_COMMON = 1 << 2,
    PART_BOUNCED = 1 << 3,
    PART_SUBSURFACE = 1 << 4,
    PART_AUDIT = 1 << 5, /* Of tiles compressed as they were made. Only a shard stores it. */
    PART_GROUND = 1 << 6,
    PART_FIRST_PASS = 1 << 7,                            /* See pass_part(). */
    PART_FINE = PART_FIRST_PASS << 2 * (PASS_COUNT - 1), /* Each further pass has the next bit. */
};

/* The rows of TILE_ARRAYS, in the file's order. A low-rank form has three, always in this order. */
typedef enum {
    ARRAY_PLANES,
    ARRAY_SCALES,
    ARRAY_COMPONENTS,
    ARRAY_COMPONENT_SCALES,
    ARRAY_MIXES,
    ARRAY_ALPHA,
    ARRAY_BOUNCED_COMPONENTS,
    ARRAY_BOUNCED_SCALES,
    ARRAY_BOUNCED_MIXES,
    ARRAY_RETURNED,
    ARRAY_GROUND,
    ARRAY_FIRST_PASS, /* See pass_array(). */
    ARRAY_KINDS = ARRAY_FIRST_PASS + 6 * (PASS_COUNT - 1),
    ARRAY_GAINS,
    ARRAY_FINE, /* One for each pass. */
    ARRAY_ERRORS = ARRAY_FINE + PASS_COUNT,
    ARRAY_LEVELS,
    TILE_ARRAY_COUNT,
} TileArrayId;

/* Each pass after PASS_ALL has two low-rank forms: all its light, and its bounced light. */
#define PASS_FORM(pass, bounced) (2 * ((pass)-1) + (bounced))

static inline unsigned pass_part(Pass pass, bool bounced) {
    return (unsigned)PART_FIRST_PASS << PASS_FORM(pass, bounced);
}

/* The first of a form's three rows. */
static inline TileArrayId pass_array(Pass pass, bool bounced) {
    return ARRAY_FIRST_PASS + 3 * PASS_FORM(pass, bounced);
}

/* The first array of a file with these parts. It is the largest, and is streamed into place. */
static inline TileArrayId streamed_array(unsigned parts) {
    return parts & PART_EXACT ? ARRAY_PLANES : ARRAY_COMPONENTS;
}

/* Lengths that depend on the stage. The lightings are each light, and then all together. */
enum { AXIS_LIGHTS = -1, AXIS_MIX = -2, AXIS_LIGHTINGS = -3 };

enum { AUDIT_LEVELS = 10 };

/* An array with an entry for each stored tile. Its row drives the writer, the reader, the journal,
 * merging and compression. */
typedef struct {
    const char *name;
    unsigned part;
    ElementType type;
    int axes[4];    /* Of one item, up to the first 0. */
    bool is_ragged; /* An entry is any number of items, such as one for each component. */

    /* The last ragged row of a part names the arrays that follow it. The first may be NULL. */
    const char *light_scales, *starts;
} TileArray;

extern const TileArray TILE_ARRAYS[TILE_ARRAY_COUNT];

ArrayShape tile_array_shape(TileArrayId id, uint64_t items, uint64_t lights);
size_t tile_item_bytes(TileArrayId id, size_t lights);
