#include "image/backdrop.h"

#include "base/hot_loop.h"
#include "base/parallel.h"
#include "image/panorama.h"

enum { RUN = 32 };

typedef struct {
    const Image *picture, *panorama;
    const Pinhole *camera;
    Frame axes; /* The camera's, in the panorama's. */
    Image *result;
} Backdrop;

/* Where a run of pixels looks. */
static void aim_run(const Backdrop *backdrop, size_t x, size_t y, float u[RUN], float v[RUN]) {
    const Pinhole *camera = backdrop->camera;
    const Vec3 d =
        to_world(&backdrop->axes, (Vec3){(camera->centre.x - (float)x - 0.5f) * camera->pitch,
                                         (camera->centre.y - (float)y - 0.5f) * camera->pitch, 1});
    const Vec3 step = -camera->pitch * backdrop->axes.s;
    for (int k = 0; k < RUN; k++) {
        const Vec2 uv = latlong_of(d[X] + (float)k * step[X], d[Y] + (float)k * step[Y],
                                   d[Z] + (float)k * step[Z]);
        u[k] = uv.x, v[k] = uv.y;
    }
}

HOT_LOOP static bool fill_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Backdrop *backdrop = job;
    const Image picture = *backdrop->picture, panorama = *backdrop->panorama,
                result = *backdrop->result;
    const size_t width = picture.size.width;
    for (size_t x = 0; x < width; x += RUN) {
        float u[RUN], v[RUN];
        aim_run(backdrop, x, y, u, v);
        for (size_t k = 0, i = y * width + x; k < min_size(RUN, width - x); k++, i++) {
            Rgb colour = load_padded(image_pixel(&picture, i));
            const float open = 1 - image_alpha(&picture, i);
            if (open > 0)
                colour += open * panorama_between(&panorama, (Vec2){u[k], v[k]});
            colour[3] = 1;
            if (result.channels == 4)
                memcpy(image_pixel(&result, i), &colour, sizeof colour);
            else
                store3(image_pixel(&result, i), colour);
        }
    }
    return true;
}

bool backdrop_fill(Context *ctx, const Image *picture, const Pinhole *camera, const Image *panorama,
                   float rotate, Image *result) {
    const Frame turn = frame_turned(rotate), own = camera->axes;
    Backdrop backdrop = {picture,
                         panorama,
                         camera,
                         {to_local(&turn, own.s), to_local(&turn, own.t), to_local(&turn, own.n)},
                         result};
    return parallel_for(ctx, NO_PROGRESS, picture->size.height, fill_row, &backdrop);
}

Image *panorama_behind(Context *ctx, const Image *picture, const Pinhole *camera,
                       const Image *panorama, float rotate) {
    SCOPED_IMAGE Image *result = image_new(ctx, picture->size, 3);
    return result && backdrop_fill(ctx, picture, camera, panorama, rotate, result) ? TAKE(result)
                                                                                   : NULL;
}
