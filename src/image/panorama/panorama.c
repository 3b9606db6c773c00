#include "image/panorama/panorama.h"

#include "image/formats/codec.h"

double panorama_energy(const Image *panorama) {
    const Size size = panorama->size;
    double energy = 0;
    for (size_t y = 0; y < size.height; y++) {
        double row = 0;
        for (size_t x = 0; x < size.width; x++)
            row += sum3(panorama_texel(panorama, y * size.width + x));
        energy += row * texel_solid_angle(size, y);
    }
    return energy;
}

Vec3 *horizon_directions(Context *ctx, size_t width) {
    Vec3 *around = allocate(ctx, width, sizeof(Vec3));
    for (size_t x = 0; around && x < width; x++)
        around[x] = latlong_direction((Vec2){((float)x + 0.5f) / (float)width, 0.5f});
    return around;
}

size_t panorama_cell(Size size, Vec3 direction) {
    const Vec2 uv = latlong_position(direction);
    const size_t x = min_size((size_t)max_f(uv.x * (float)size.width, 0), size.width - 1);
    const size_t y = min_size((size_t)max_f(uv.y * (float)size.height, 0), size.height - 1);
    return y * size.width + x;
}

Rgb panorama_smooth(const Image *panorama, Vec3 direction) {
    const BilinearPosition at = bilinear_position(panorama->size, latlong_position(direction));
    const TexelQuad texels = texels_around(panorama, (size_t)at.column, (size_t)at.row);
    return bilerp_texels(&texels, at.across, at.down);
}

Image *panorama_turned(Context *ctx, const Image *panorama, double degrees) {
    const size_t width = panorama->size.width;
    const double shift = (degrees / 360 - floor(degrees / 360)) * (double)width;
    Image *turned = image_new(ctx, panorama->size, 3);
    for (size_t i = 0; turned && i < pixel_count(panorama->size); i++) {
        const size_t row = i - i % width, x = i % width + (size_t)shift;
        store3(image_pixel(turned, i), lerp(panorama_texel(panorama, row + x % width),
                                            panorama_texel(panorama, row + (x + 1) % width),
                                            (float)(shift - floor(shift))));
    }
    return image_tagged(turned, panorama->primaries);
}

/* A mirror ball or a fisheye is square, and a cube is a cross or a strip. A picture of a few
 * pixels is a plain sky, whatever its shape. */
static bool has_another_mapping(Size size) {
    const double longer = fmax(size.width, size.height), shorter = fmin(size.width, size.height);
    const double shapes[] = {1, 4.0 / 3, 6};
    bool found = false;
    for (size_t k = 0; k < COUNT_OF(shapes); k++)
        found |= fabs(longer / shorter / shapes[k] - 1) < 0.02;
    return found && shorter > 32;
}

static const Decoding AS_PANORAMA = {.no_alpha = true, .is_panorama = true};

/* It takes the panorama, which may be NULL. */
static Image *with_shape_checked(Context *ctx, const char *name, Image *read) {
    SCOPED_IMAGE Image *panorama = read;
    if (!panorama || labs((long)panorama->size.width - 2L * panorama->size.height) <= 1)
        return TAKE(panorama);
    const Size size = panorama->size;
    if (has_another_mapping(size)) {
        record_failure(
            ctx, LUMAT_ERROR_FORMAT,
            "%s: a lat-long panorama is 2:1, but at %ux%u this has the shape of a ball or a cube; "
            "convert it with lumat panorama, and add --mapping latlong if it is one",
            name, size.width, size.height);
        return NULL;
    }
    warn(ctx, "%s: a lat-long panorama is 2:1, but this is %ux%u; it is read as lat-long anyway",
         name, size.width, size.height);
    return TAKE(panorama);
}

Image *panorama_decode(Context *ctx, const char *name, Bytes bytes) {
    return with_shape_checked(ctx, name, image_decode(ctx, name, bytes, AS_PANORAMA));
}

Image *panorama_read(Context *ctx, const char *path, PanoramaUse use) {
    Decoding decoding = AS_PANORAMA;
    decoding.only_lights = use == ONLY_LIGHTS;
    return with_shape_checked(ctx, path, image_read(ctx, path, decoding));
}

Image *latlong_read(Context *ctx, const char *path) { return image_read(ctx, path, AS_PANORAMA); }
