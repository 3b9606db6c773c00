/* A projector's pictures. Each side sees the scene lit by the other side's pattern. */
#include "app/handles.h"
#include "app/viewer/viewer.h"

#include <math.h>

static lumat_size size_of(const Viewer *viewer, int side) {
    return side == CAMERA_SIDE ? viewer->info.camera : viewer->info.projector;
}

Reply projector_frame(Viewer *viewer, const Request *request) {
    const int side = side_of(request);
    OWNED(image) lumat_image *picture = NULL;
    if ((side == CAMERA_SIDE ? lumat_relight_pattern : lumat_dual)(
            viewer->ctx, viewer->setup.T, viewer->sources[!side].image, &picture))
        return reply_failure(viewer->ctx);
    return reply_frame(viewer->ctx, request, picture, NULL, 0);
}

Reply projector_pattern(Viewer *viewer, const Request *request) {
    const int side = side_of(request);
    OWNED(image) lumat_image *pattern = NULL;
    if (!viewer->sources[side].image)
        return reply_text(MHD_HTTP_NOT_FOUND, "the pattern is white");
    if (lumat_image_resize(viewer->ctx, viewer->sources[side].image, size_of(viewer, side),
                           &pattern))
        return reply_failure(viewer->ctx);
    return reply_pixels(viewer->ctx, pattern, 0, NULL, 0);
}

static float brightest_channel(const float *rgb) { return fmaxf(rgb[0], fmaxf(rgb[1], rgb[2])); }

/* Exposes for the bounced light, and rolls off the direct light, which is far brighter. Returns
 * the brightest pixel. */
static size_t tone_map(float *rgb, size_t pixels) {
    size_t brightest = 0;
    double sum = 0;
    for (size_t i = 0; i < pixels; i++) {
        sum += fmaxf(brightest_channel(rgb + 3 * i), 0);
        brightest =
            brightest_channel(rgb + 3 * i) > brightest_channel(rgb + 3 * brightest) ? i : brightest;
    }
    const float knee = (float)(3 * sum / (double)pixels),
                peak = brightest_channel(rgb + 3 * brightest);
    for (float *pixel = rgb; peak > 0 && pixel < rgb + 3 * pixels; pixel += 3) {
        const float gain = (1 + knee / peak) / (fmaxf(brightest_channel(pixel), 0) + knee);
        for (int c = 0; c < 3; c++)
            pixel[c] *= gain;
    }
    return brightest;
}

/* A camera pixel's row of T, or a projector pixel's column, as a picture of the other side, and
 * then the x and y of its peak. */
Reply projector_probe(Viewer *viewer, const Request *request) {
    const int side = side_of(request);
    const lumat_size own = size_of(viewer, side), other = size_of(viewer, !side);
    double at[2];
    if (!request_numbers(request, "pixel", at, 2) ||
        !(at[0] >= 0 && at[0] < own.width && at[1] >= 0 && at[1] < own.height))
        return reply_text(MHD_HTTP_BAD_REQUEST, "the pixel is not in the picture");
    OWNED(image) lumat_image *impulse = NULL;
    OWNED(image) lumat_image *response = NULL;
    if (lumat_image_new(viewer->ctx, own, 3, &impulse) ||
        lumat_image_new(viewer->ctx, other, 3, &response))
        return reply_failure(viewer->ctx);
    float *lit = lumat_image_pixels(impulse) + 3 * ((size_t)at[1] * own.width + (size_t)at[0]);
    lit[0] = lit[1] = lit[2] = 1;
    if (lumat_multiply(viewer->ctx, viewer->setup.T, side == CAMERA_SIDE,
                       lumat_image_pixels(impulse), 1, lumat_image_pixels(response)))
        return reply_failure(viewer->ctx);
    const size_t peak = tone_map(lumat_image_pixels(response), (size_t)other.width * other.height);
    const size_t x = peak % other.width, y = peak / other.width;
    return reply_pixels(viewer->ctx, response, 0, (float[]){(float)x, (float)y}, 2);
}
