#include "scene/texture_lookup.h"

INLINE Point2 mapped(const Texture *texture, Point2 uv) {
    const float(*m)[3] = texture->to_uv;
    return (Point2){m[0][0] * uv.x + m[0][1] * uv.y + m[0][2],
                    m[1][0] * uv.x + m[1][1] * uv.y + m[1][2]};
}

INLINE UInt wrapped(Int i, uint32_t count, Wrap wrap) {
    const int32_t n = (int32_t)count, period = wrap == WRAP_MIRROR ? 2 * n : n;
    if (!any((UInt)i >= count))
        return (UInt)i;
    if (wrap != WRAP_CLAMP) {
        i -= period * floor_to_int((to_float(i) + 0.5f) / (float)period);
        i = select_int(i < n, i, period - 1 - i);
    }
    return (UInt)select_int(i < n, i & (i > 0), NO_LANES + n - 1);
}

INLINE Spectrum texels(const Image *image, UInt x, UInt y) {
    return v_of(gather4(image->pixels, (y * image->size.width + x) * image->channels));
}

/* The four texels around a point, and the point's place between their centres. */
typedef struct {
    Spectrum top_left, top_right, bottom_left, bottom_right;
    Float s, t;
} Quad;

INLINE Quad quad_at(const Texture *texture, Point2 uv) {
    const Image *image = texture->image;
    const Size size = image->size;
    const Float x = uv.x * (float)size.width - 0.5f, y = uv.y * (float)size.height - 0.5f;
    const Int column = floor_to_int(x), row = floor_to_int(y);
    const UInt left = wrapped(column, size.width, texture->wrap),
               right = wrapped(column + 1, size.width, texture->wrap),
               top = wrapped(row, size.height, texture->wrap),
               bottom = wrapped(row + 1, size.height, texture->wrap);
    return (Quad){texels(image, left, top),
                  texels(image, right, top),
                  texels(image, left, bottom),
                  texels(image, right, bottom),
                  lanes_clamp(x - to_float(column), 0, 1),
                  lanes_clamp(y - to_float(row), 0, 1)};
}

INLINE Spectrum bitmap_value(const Texture *texture, Point2 uv) {
    const Size size = texture->image->size;
    if (texture->nearest)
        return texels(texture->image,
                      wrapped(floor_to_int(uv.x * (float)size.width), size.width, texture->wrap),
                      wrapped(floor_to_int(uv.y * (float)size.height), size.height, texture->wrap));
    const Quad q = quad_at(texture, uv);
    return v_lerp(v_lerp(q.top_left, q.top_right, q.s), v_lerp(q.bottom_left, q.bottom_right, q.s),
                  q.t);
}

INLINE Mask in_upper_half(Float x) { return x - to_float(floor_to_int(x)) > 0.5f; }

/* Each lane goes down one side only, so checkerboards of checkerboards stay cheap. */
static Spectrum checkerboard_value(const Texture *texture, const TexturePoint *at, Mask active) {
    const Point2 uv = mapped(texture, at->uv);
    const Mask odd = in_upper_half(uv.x) ^ in_upper_half(uv.y);
    Spectrum value = V_ZERO;
    for (int side = 0; side < 2; side++) {
        const Mask lanes = active & (side ? odd : ~odd);
        if (any(lanes))
            value = v_where(lanes, texture_varying(texture->squares[side], at, lanes), value);
    }
    return value;
}

static Spectrum vertex_colour(const TexturePoint *at) {
    Rgb colours[LANES];
    for (int k = 0; k < LANES; k++) {
        const Mesh *mesh = at->meshes[k];
        colours[k] = mesh && mesh->colours
                         ? interpolate(mesh->colours, mesh->corners + 3 * (size_t)at->triangle[k],
                                       (Vec2){at->weights.x[k], at->weights.y[k]})
                         : WHITE;
    }
    return v_of(gather4((const float *)colours, 4 * lane_numbers()));
}

Spectrum texture_varying(const Texture *texture, const TexturePoint *at, Mask active) {
    const Spectrum tint = v_splat(texture->colour);
    switch (texture->kind) {
    case TEXTURE_BITMAP:
        return v_mul(tint, bitmap_value(texture, mapped(texture, at->uv)));
    case TEXTURE_CHECKERBOARD:
        return checkerboard_value(texture, at, active);
    case TEXTURE_VERTEX_COLOUR:
        return v_mul(tint, vertex_colour(at));
    default:
        return tint;
    }
}

Point2 texture_slope(const Texture *texture, const TexturePoint *at) {
    if (texture->kind != TEXTURE_BITMAP || texture->nearest)
        return (Point2){ZERO, ZERO};
    const Quad q = quad_at(texture, mapped(texture, at->uv));
    const Float across = (float)texture->image->size.width *
                         v_luminance(v_lerp(v_sub(q.top_right, q.top_left),
                                            v_sub(q.bottom_right, q.bottom_left), q.t));
    const Float down = (float)texture->image->size.height *
                       v_luminance(v_lerp(v_sub(q.bottom_left, q.top_left),
                                          v_sub(q.bottom_right, q.top_right), q.s));
    const float(*m)[3] = texture->to_uv;
    return (Point2){m[0][0] * across + m[1][0] * down, m[0][1] * across + m[1][1] * down};
}
