/* A panorama behind a picture. */

#include "base/jobs/parallel.h"
#include "base/math/isa.h"
#include "image/panorama/panorama.h"

enum { RUN = 32 };

typedef struct {
    const Image *picture, *panorama;
    Vec3 first, across, down; /* The first pixel's direction in the panorama, and its steps. */
    Image *result;
} Backdrop;

/* Where a run of pixels looks. */
typedef struct {
    int columns[RUN], rows[RUN];
    float across[RUN], down[RUN];
} Aim;

static void aim_run(const Backdrop *backdrop, size_t x, size_t y, Aim *aim) {
    const Vec3 step = backdrop->across,
               d = backdrop->first + (float)x * step + (float)y * backdrop->down;
    const Size size = backdrop->panorama->size;
    for (int k = 0; k < RUN; k++) {
        const BilinearPosition at =
            bilinear_position(size, latlong_of(d[X] + (float)k * step[X], d[Y] + (float)k * step[Y],
                                               d[Z] + (float)k * step[Z]));
        aim->columns[k] = at.column, aim->rows[k] = at.row;
        aim->across[k] = at.across, aim->down[k] = at.down;
    }
}

/* Neighbouring pixels mostly lie among the same texels. */
HOT_LOOP(bool, fill_row, (Context * ctx, void *job, size_t y), ctx, job, y) {
    (void)ctx;
    const Backdrop *backdrop = job;
    const Image picture = *backdrop->picture, result = *backdrop->result;
    const size_t width = picture.size.width;
    TexelQuad texels = {0};
    int column = -1, row = -1;
    for (size_t x = 0; x < width; x += RUN) {
        Aim aim;
        aim_run(backdrop, x, y, &aim);
        for (size_t k = 0, i = y * width + x; k < min_size(RUN, width - x); k++, i++) {
            Rgb colour = load_padded(image_pixel(&picture, i));
            const float open = 1 - image_alpha(&picture, i);
            if (open > 0) {
                if (aim.columns[k] != column || aim.rows[k] != row) {
                    column = aim.columns[k], row = aim.rows[k];
                    texels = texels_around(backdrop->panorama, (size_t)column, (size_t)row);
                }
                colour += open * bilerp_texels(&texels, aim.across[k], aim.down[k]);
            }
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
    const Frame turn = frame_turned(rotate);
    const Vec3 right = -pixel_cone(camera).angle * to_local(&turn, camera->axes.s),
               below = -pixel_cone(camera).angle * to_local(&turn, camera->axes.t);
    const Vec3 corner =
        to_local(&turn, camera->axes.n) - camera->centre.x * right - camera->centre.y * below;
    const Vec3 across = right * ((float)camera->size.width / (float)picture->size.width),
               down = below * ((float)camera->size.height / (float)picture->size.height);
    Backdrop backdrop = {picture, panorama, corner + (across + down) / 2, across, down, result};
    return parallel_for(ctx, NO_PROGRESS, picture->size.height, fill_row, &backdrop);
}
