/* A projector's pictures. Each side sees the scene lit by the other side's pattern. */
#include "cli/handles.h"
#include "viewer.h"

#include <math.h>

/* A probe shows this range of light below its brightest pixel. */
static const float PROBE_RANGE = 1e7f;

static lumat_size size_of(const Viewer *viewer, int side) {
    return side == CAMERA_SIDE ? viewer->info.camera : viewer->info.projector;
}

static size_t values_of(lumat_size size) { return 3 * (size_t)size.width * size.height; }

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

/* Direct light is a million times the bounced, so the scale is logarithmic. Hues are kept. */
static void compress_range(float *rgb, size_t count) {
    float peak = 0;
    for (size_t k = 0; k < count; k++)
        peak = rgb[k] > peak ? rgb[k] : peak;
    for (float *pixel = rgb; pixel < rgb + count; pixel += 3) {
        const float light = fmaxf(pixel[0], fmaxf(pixel[1], pixel[2]));
        const float level =
            light > 0 ? logf(1 + PROBE_RANGE * light / peak) / logf(PROBE_RANGE) : 0;
        for (int c = 0; c < 3; c++)
            pixel[c] *= light > 0 ? level * level / light : 0;
    }
}

/* A camera pixel's row of T, or a projector pixel's column, as a picture of the other side. */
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
                       lumat_image_pixels(impulse), lumat_image_pixels(response)))
        return reply_failure(viewer->ctx);
    compress_range(lumat_image_pixels(response), values_of(other));
    return reply_pixels(viewer->ctx, response, 0, NULL, 0);
}
