#include "scene/texture.h"

static Vec2 mapped(const Texture *texture, Vec2 uv) {
    const float(*m)[3] = texture->to_uv;
    return (Vec2){m[0][0] * uv.x + m[0][1] * uv.y + m[0][2],
                  m[1][0] * uv.x + m[1][1] * uv.y + m[1][2]};
}

static int wrapped(float position, uint32_t count, Wrap wrap) {
    const int i = (int)clamp_f(position, -1e9f, 1e9f), n = (int)count;
    if (i >= 0 && i < n)
        return i;
    if (wrap == WRAP_CLAMP)
        return clamp_i(i, 0, n - 1);
    const int period = wrap == WRAP_MIRROR ? 2 * n : n, phase = (i % period + period) % period;
    return phase < n ? phase : period - 1 - phase;
}

/* The four texels around a point, and the point's place between their centres. */
typedef struct {
    Rgb top_left, top_right, bottom_left, bottom_right;
    float s, t;
} Quad;

static Quad quad_at(const Texture *texture, Vec2 uv) {
    const Image *image = texture->image;
    const float x = uv.x * (float)image->size.width - 0.5f,
                y = uv.y * (float)image->size.height - 0.5f;
    const int left = wrapped(floorf(x), image->size.width, texture->wrap);
    const int right = wrapped(floorf(x) + 1, image->size.width, texture->wrap);
    const int top = wrapped(floorf(y), image->size.height, texture->wrap);
    const int bottom = wrapped(floorf(y) + 1, image->size.height, texture->wrap);
    return (Quad){image_rgb_at(image, left, top),    image_rgb_at(image, right, top),
                  image_rgb_at(image, left, bottom), image_rgb_at(image, right, bottom),
                  clamp_f(x - floorf(x), 0, 1),      clamp_f(y - floorf(y), 0, 1)};
}

static Rgb bitmap_value(const Texture *texture, Vec2 uv) {
    const Size size = texture->image->size;
    if (texture->nearest)
        return image_rgb_at(texture->image,
                            wrapped(floorf(uv.x * (float)size.width), size.width, texture->wrap),
                            wrapped(floorf(uv.y * (float)size.height), size.height, texture->wrap));
    const Quad q = quad_at(texture, uv);
    return lerp(lerp(q.top_left, q.top_right, q.s), lerp(q.bottom_left, q.bottom_right, q.s), q.t);
}

Rgb texture_varying(const Texture *texture, const TexturePoint *at) {
    while (texture->kind == TEXTURE_CHECKERBOARD) {
        const Vec2 uv = mapped(texture, at->uv);
        texture = texture->squares[(uv.x - floorf(uv.x) > 0.5f) != (uv.y - floorf(uv.y) > 0.5f)];
    }
    if (texture->kind == TEXTURE_BITMAP)
        return texture->colour * bitmap_value(texture, mapped(texture, at->uv));
    return texture->kind == TEXTURE_VERTEX_COLOUR ? texture->colour * at->vertex_colour
                                                  : texture->colour;
}

Vec2 texture_slope(const Texture *texture, Vec2 uv) {
    if (texture->kind != TEXTURE_BITMAP || texture->nearest)
        return (Vec2){0, 0};
    const Quad q = quad_at(texture, mapped(texture, uv));
    const float across =
        (float)texture->image->size.width *
        luminance(lerp(q.top_right - q.top_left, q.bottom_right - q.bottom_left, q.t));
    const float down =
        (float)texture->image->size.height *
        luminance(lerp(q.bottom_left - q.top_left, q.bottom_right - q.top_right, q.s));
    const float(*m)[3] = texture->to_uv;
    return (Vec2){m[0][0] * across + m[1][0] * down, m[0][1] * across + m[1][1] * down};
}
