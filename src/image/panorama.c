#include "image/panorama.h"

#include "base/parallel.h"
#include "image/codec.h"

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

size_t panorama_cell(Size size, Vec3 direction) {
    const Vec2 uv = latlong_position(direction);
    const size_t x = min_size((size_t)max_f(uv.x * (float)size.width, 0), size.width - 1);
    const size_t y = min_size((size_t)max_f(uv.y * (float)size.height, 0), size.height - 1);
    return y * size.width + x;
}

Rgb panorama_smooth(const Image *panorama, Vec3 direction) {
    const size_t width = panorama->size.width, height = panorama->size.height;
    const Vec2 uv = latlong_position(direction);
    const float x = max_f(uv.x, 0) * (float)width + ((float)width - 0.5f); /* One turn on. */
    const float y = clamp_f(uv.y * (float)height - 0.5f, 0, (float)height - 1);
    const size_t left = (size_t)x % width, right = (left + 1) % width;
    const size_t top = (size_t)y * width, bottom = min_size((size_t)y + 1, height - 1) * width;
    const float s = x - floorf(x), t = y - floorf(y);
    return lerp(
        lerp(panorama_texel(panorama, top + left), panorama_texel(panorama, top + right), s),
        lerp(panorama_texel(panorama, bottom + left), panorama_texel(panorama, bottom + right), s),
        t);
}

typedef struct {
    const Image *picture, *panorama;
    const Pinhole *camera;
    Frame turn;
    Image *result;
} Backdrop;

static bool composite_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Backdrop *backdrop = job;
    const size_t width = backdrop->picture->size.width;
    for (size_t x = 0, i = y * width; x < width; x++, i++) {
        Rgb colour = image_rgb(backdrop->picture, i);
        const float open = 1 - image_alpha(backdrop->picture, i);
        if (open > 0) {
            const Vec3 d =
                pinhole_direction(backdrop->camera, (Vec2){(float)x + 0.5f, (float)y + 0.5f});
            colour += open * panorama_smooth(backdrop->panorama, to_local(&backdrop->turn, d));
        }
        store3(image_pixel(backdrop->result, i), colour);
    }
    return true;
}

Image *panorama_behind(Context *ctx, const Image *picture, const Pinhole *camera,
                       const Image *panorama, float rotate) {
    SCOPED_IMAGE Image *result = image_new(ctx, picture->size, 3);
    Backdrop backdrop = {picture, panorama, camera, frame_turned(rotate), result};
    const bool ok =
        result && parallel_for(ctx, NO_PROGRESS, picture->size.height, composite_row, &backdrop);
    return ok ? TAKE(result) : NULL;
}

Image *panorama_read(Context *ctx, const char *path) {
    Image *panorama = image_read(ctx, path, (Decoding){.no_alpha = true});
    if (panorama && labs((long)panorama->size.width - 2L * panorama->size.height) > 1)
        warn(ctx,
             "%s: a lat-long panorama is 2:1, but this is %ux%u; it is read as lat-long anyway",
             path, panorama->size.width, panorama->size.height);
    return panorama;
}
