/* Colours that vary over a surface. (0, 0) is a bitmap's top left corner. */
#pragma once

#include "image/image.h"

typedef enum {
    TEXTURE_CONSTANT,
    TEXTURE_BITMAP,
    TEXTURE_CHECKERBOARD,
    TEXTURE_VERTEX_COLOUR
} TextureKind;
typedef enum { WRAP_REPEAT, WRAP_MIRROR, WRAP_CLAMP } Wrap;

typedef struct Texture {
    Rgb colour; /* A constant's value, and a tint on every other kind. */
    TextureKind kind;
    float to_uv[2][3];
    const Image *image;
    Wrap wrap;
    bool nearest;
    const struct Texture *squares[2];
    uint32_t index; /* In the scene's list. */
} Texture;

static inline Texture texture_of(TextureKind kind, Rgb colour) {
    return (Texture){.colour = colour, .kind = kind, .to_uv = {{1, 0, 0}, {0, 1, 0}}};
}

static inline bool texture_varies(const Texture *texture) {
    return texture && texture->kind != TEXTURE_CONSTANT;
}
