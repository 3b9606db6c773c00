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

INLINE Wrap wrap_of_v(const Texture *texture) {
    return texture->has_wrap_v ? texture->wrap_v : texture->wrap;
}

INLINE Spectrum chosen_channel(Float4 rgba, Channel channel) {
    switch (channel) {
    case CHANNEL_RED:
        return v_fill(rgba.x);
    case CHANNEL_GREEN:
        return v_fill(rgba.y);
    case CHANNEL_BLUE:
        return v_fill(rgba.z);
    case CHANNEL_ALPHA:
        return v_fill(rgba.w);
    default:
        return v_of(rgba);
    }
}

/* `codes` has a texel's bytes, with red in the lowest. */
INLINE Float decoded(const Image *image, UInt codes, uint32_t channel) {
    return gather(image->palette->pixels + channel,
                  (Int)((codes >> 8 * channel & 255) * image->channels));
}

INLINE Spectrum texels(const Texture *texture, UInt x, UInt y) {
    const Image *image = texture->image;
    const UInt offsets = (y * image->size.width + x) * image->channels;
    if (!image->codes)
        return chosen_channel(gather4(image->pixels, offsets), texture->channel);
    const UInt codes = gather_bytes(image->codes, offsets);
    return texture->channel == CHANNELS_RGB
               ? (Spectrum){decoded(image, codes, 0), decoded(image, codes, 1),
                            decoded(image, codes, 2)}
               : v_fill(decoded(image, codes, texture->channel - CHANNEL_RED));
}

/* The four texels around a point, and the point's place between their centres. */
typedef struct {
    Spectrum top_left, top_right, bottom_left, bottom_right;
    Float s, t;
} Quad;

INLINE Quad quad_at(const Texture *texture, Point2 uv) {
    const Size size = texture->image->size;
    const Float x = uv.x * (float)size.width - 0.5f, y = uv.y * (float)size.height - 0.5f;
    const Int column = floor_to_int(x), row = floor_to_int(y);
    const UInt left = wrapped(column, size.width, texture->wrap),
               right = wrapped(column + 1, size.width, texture->wrap),
               top = wrapped(row, size.height, wrap_of_v(texture)),
               bottom = wrapped(row + 1, size.height, wrap_of_v(texture));
    return (Quad){texels(texture, left, top),
                  texels(texture, right, top),
                  texels(texture, left, bottom),
                  texels(texture, right, bottom),
                  lanes_clamp(x - to_float(column), 0, 1),
                  lanes_clamp(y - to_float(row), 0, 1)};
}

static inline Spectrum bitmap_value(const Texture *texture, Point2 uv) {
    const Size size = texture->image->size;
    if (texture->nearest)
        return texels(
            texture, wrapped(floor_to_int(uv.x * (float)size.width), size.width, texture->wrap),
            wrapped(floor_to_int(uv.y * (float)size.height), size.height, wrap_of_v(texture)));
    const Quad q = quad_at(texture, uv);
    return v_lerp(v_lerp(q.top_left, q.top_right, q.s), v_lerp(q.bottom_left, q.bottom_right, q.s),
                  q.t);
}

/* Per unit of u and of v, in the first two channels. */
static Spectrum bitmap_slope(const Texture *texture, Point2 uv) {
    const Quad q = quad_at(texture, uv);
    const Size size = texture->image->size;
    const Spectrum across = v_lerp(v_sub(q.top_right, q.top_left),
                                   v_sub(q.bottom_right, q.bottom_left), q.t),
                   down = v_lerp(v_sub(q.bottom_left, q.top_left),
                                 v_sub(q.bottom_right, q.top_right), q.s);
    return (Spectrum){(float)size.width * v_luminance(across),
                      (float)size.height * v_luminance(down), ZERO};
}

typedef Spectrum BitmapLookup(const Texture *texture, Point2 uv);

static Spectrum look_in_tiles(const Texture *texture, Point2 uv, BitmapLookup *look_up) {
    Spectrum value = V_ZERO;
    Mask left = ALL_LANES;
    Texture own = *texture;
    own.wrap = own.wrap_v = WRAP_CLAMP;
    for (const Texture *tile = first_tile(texture); tile && any(left); tile = first_tile(tile)) {
        const Point2 at = mapped(tile, uv);
        const Mask inside = left & (at.x >= 0) & (at.x <= 1) & (at.y >= 0) & (at.y <= 1);
        const bool lacks_alpha = own.channel == CHANNEL_ALPHA && tile->image->channels < 4;
        own.image = tile->image;
        if (any(inside))
            value = v_where(inside, lacks_alpha ? v_splat(WHITE) : look_up(&own, at), value);
        left &= ~inside;
    }
    return any(left) ? v_where(left, look_up(texture, uv), value) : value;
}

INLINE Spectrum look_in_bitmap(const Texture *texture, Point2 uv, BitmapLookup *look_up) {
    return first_tile(texture) ? look_in_tiles(texture, uv, look_up) : look_up(texture, uv);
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

INLINE Vec3 between_vertices(const Vec3 *values, const TexturePoint *at, int k) {
    return interpolate(values, at->meshes[k]->corners + 3 * (size_t)at->triangle[k],
                       (Vec2){at->weights.x[k], at->weights.y[k]});
}

static Spectrum vertex_colour(const TexturePoint *at, Channel channel) {
    Rgb colours[LANES];
    for (int k = 0; k < LANES; k++) {
        const Mesh *mesh = at->meshes[k];
        colours[k] = mesh && mesh->colours ? between_vertices(mesh->colours, at, k) : splat3(1);
    }
    return chosen_channel(gather4((const float *)colours, 4 * lane_numbers()), channel);
}

/* Zero on a shape that lacks it. */
static Spectrum attribute_value(const AttributeName *name, const TexturePoint *at) {
    Vec3 values[LANES];
    const MeshAttribute *found = NULL;
    for (int k = 0; k < LANES; k++) {
        if (k == 0 || at->meshes[k] != at->meshes[k - 1])
            found = at->meshes[k] ? mesh_attribute(at->meshes[k], name) : NULL;
        values[k] = !found            ? BLACK
                    : found->per_face ? found->values[at->triangle[k]]
                                      : between_vertices(found->values, at, k);
    }
    return v_of(gather4((const float *)values, 4 * lane_numbers()));
}

INLINE Point2 bitmap_coordinates(const Texture *texture, const TexturePoint *at) {
    if (!texture->attribute.text[0])
        return mapped(texture, at->uv);
    const Vector uv = attribute_value(&texture->attribute, at);
    return mapped(texture, (Point2){uv.x, uv.y});
}

/* A dielectric reflects 4% at normal incidence. Any more of a specular colour is a metal's. */
static Spectrum from_specular(const Texture *texture, const TexturePoint *at, Mask active) {
    const Spectrum diffuse = texture_varying(texture->squares[0], at, active);
    const Spectrum specular = texture_varying(texture->squares[1], at, active);
    const Float metal = at_least(v_luminance(specular) - DIELECTRIC_F0, 0);
    const Float metalness = divide_or_zero(metal, metal + v_luminance(diffuse));
    if (texture->kind == TEXTURE_METALNESS_OF_SPECULAR)
        return v_fill(metalness);
    const Spectrum tint = v_sub(specular, v_fill(DIELECTRIC_F0 * (1 - metalness)));
    return (Spectrum){at_most(diffuse.x + at_least(tint.x, 0), 1),
                      at_most(diffuse.y + at_least(tint.y, 0), 1),
                      at_most(diffuse.z + at_least(tint.z, 0), 1)};
}

INLINE Spectrum source_value(const Texture *texture, const TexturePoint *at, Mask active) {
    switch (texture->kind) {
    case TEXTURE_BITMAP:
        return look_in_bitmap(texture, bitmap_coordinates(texture, at), bitmap_value);
    case TEXTURE_CHECKERBOARD:
        return checkerboard_value(texture, at, active);
    case TEXTURE_VERTEX_COLOUR:
        return vertex_colour(at, texture->channel);
    case TEXTURE_ATTRIBUTE:
        return attribute_value(&texture->attribute, at);
    case TEXTURE_BASE_OF_SPECULAR:
    case TEXTURE_METALNESS_OF_SPECULAR:
        return from_specular(texture, at, active);
    default:
        return v_splat(WHITE);
    }
}

Spectrum texture_varying(const Texture *texture, const TexturePoint *at, Mask active) {
    Spectrum value = v_add(v_mul(source_value(texture, at, active), v_splat(texture->colour)),
                           v_splat(texture->offset));
    if (texture->factor)
        value = v_mul(value, texture_varying(texture->factor, at, active));
    return texture->cutoff > 0 ? v_fill(only(value.x >= texture->cutoff, splat(1))) : value;
}

Point2 texture_slope(const Texture *texture, const TexturePoint *at) {
    if (texture->kind != TEXTURE_BITMAP || texture->nearest)
        return (Point2){ZERO, ZERO};
    const Spectrum slope = look_in_bitmap(texture, mapped(texture, at->uv), bitmap_slope);
    const float(*m)[3] = texture->to_uv;
    return (Point2){m[0][0] * slope.x + m[1][0] * slope.y, m[0][1] * slope.x + m[1][1] * slope.y};
}
