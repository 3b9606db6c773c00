/* Colours that vary over a surface. (0, 0) is a bitmap's top left corner. */
#pragma once

#include "image/coded.h"
#include "scene/mesh.h"

/* Stored scenes hold these values, so they never change. */
typedef enum {
    TEXTURE_CONSTANT = 0,
    TEXTURE_BITMAP = 1,
    TEXTURE_CHECKERBOARD = 2,
    TEXTURE_VERTEX_COLOUR = 3,
    TEXTURE_ATTRIBUTE = 4,
    TEXTURE_WHITE = 5, /* Only its factor varies. */

    /* A diffuse and a specular colour, as a base colour and a metalness. */
    TEXTURE_BASE_OF_SPECULAR = 6,
    TEXTURE_METALNESS_OF_SPECULAR = 7,
} TextureKind;
typedef enum { WRAP_REPEAT = 0, WRAP_MIRROR = 1, WRAP_CLAMP = 2 } Wrap;
typedef enum {
    CHANNELS_RGB = 0,
    CHANNEL_RED = 1,
    CHANNEL_GREEN = 2,
    CHANNEL_BLUE = 3,
    CHANNEL_ALPHA = 4
} Channel;

#define DIELECTRIC_F0 0.04f

/* A constant's value is `colour`. Any other kind's is (source * colour + offset) * factor. */
typedef struct Texture {
    Rgb colour, offset;
    const struct Texture *factor; /* NULL for 1. */
    float cutoff;                 /* If positive, the value becomes 1 from here up, and 0 below. */

    TextureKind kind;
    Channel channel; /* Of a bitmap or of vertex colours. */
    float to_uv[2][3];
    const Image *image; /* It may be coded. */
    Wrap wrap, wrap_v;  /* The first is for both axes, unless has_wrap_v. */
    bool has_wrap_v, nearest;
    AttributeName attribute; /* The mesh's. A bitmap that names one takes its u and v from it. */
    const struct Texture
        *squares[2]; /* A checkerboard's; the diffuse and the specular; or a tile. */
    uint32_t index;  /* In the scene's list. */
} Texture;

static inline Texture texture_of(TextureKind kind, Rgb colour) {
    return (Texture){.colour = colour, .kind = kind, .to_uv = {{1, 0, 0}, {0, 1, 0}}};
}

/* A bitmap may lead a chain of UDIM tiles. Each has an image, and a `to_uv` that takes its own
 * square of the bitmap's coordinates to the unit square. Elsewhere the bitmap's own image counts.
 */
static inline const Texture *first_tile(const Texture *texture) {
    return texture->kind == TEXTURE_BITMAP ? texture->squares[0] : NULL;
}

static inline bool texture_varies(const Texture *texture) {
    return texture && texture->kind != TEXTURE_CONSTANT;
}

static inline bool texture_is(const Texture *texture, float value) {
    return texture->kind == TEXTURE_CONSTANT && is_black(texture->colour - value);
}
