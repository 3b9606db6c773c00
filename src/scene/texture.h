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
} Texture;

static inline Texture texture_of(TextureKind kind, Rgb colour) {
    return (Texture){.colour = colour, .kind = kind, .to_uv = {{1, 0, 0}, {0, 1, 0}}};
}

/* Where on a surface a texture is looked up. */
typedef struct {
    Rgb vertex_colour;
    Vec2 uv;
} TexturePoint;

Rgb texture_varying(const Texture *texture, const TexturePoint *at);

static inline Rgb texture_value(const Texture *texture, const TexturePoint *at) {
    return texture->kind == TEXTURE_CONSTANT ? texture->colour : texture_varying(texture, at);
}

/* How the luminance changes with u and v. It is zero except in a bilinear bitmap. */
Vec2 texture_slope(const Texture *texture, Vec2 uv);
