#include "set/localize.h"

#include "base/parallel.h"
#include "image/panorama.h"
#include "set/stamp.h"

/* Rays along each side of a texel: at least this many, and enough to give the sphere this many
 * rows of them. */
enum { LEAST_SIDE = 2, LEAST_ROWS = 512 };

/* Glints go to the threads in lots, and come back in order, a round of lots at a time. */
enum { LOT = 8, LOTS_PER_ROUND = 64 };

typedef struct {
    const View *view;
    Image *panorama;
    size_t side;
    Vec3 *bearings; /* The direction of each column of rays, on the horizon. */
    double *unseen; /* The solid angle, in each row. */
    size_t first_glint;
    Stamps lots[LOTS_PER_ROUND];
} Canvas;

static void canvas_free(Canvas *canvas) {
    image_free(canvas->panorama);
    free(canvas->bearings);
    free(canvas->unseen);
    for (size_t lot = 0; lot < LOTS_PER_ROUND; lot++)
        free(canvas->lots[lot].items);
}

static bool gather_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Canvas *canvas = job;
    const Size size = canvas->panorama->size;
    const size_t side = canvas->side, columns = side * size.width;
    const Size grid = {(uint32_t)columns, (uint32_t)side * size.height};
    for (size_t row = y * side; row < (y + 1) * side; row++) {
        const double theta = M_PI * ((double)row + 0.5) / grid.height;
        const double solid_angle = texel_solid_angle(grid, row);
        const float share = (float)(solid_angle / texel_solid_angle(size, y));
        const float ring = (float)sin(theta);
        const Vec3 rise = {0, (float)cos(theta), 0};
        for (size_t first = 0; first < columns; first += FAN_RAYS) {
            const unsigned rays = first_rays(columns - first);
            Vec3 directions[FAN_RAYS];
            float solid_angles[FAN_RAYS];
            Rgb glow[FAN_RAYS];
            FOR_RAYS (k, rays) {
                directions[k] = canvas->bearings[first + k] * ring + rise;
                solid_angles[k] = (float)solid_angle;
            }
            const unsigned unseen = view_glow(canvas->view, directions, solid_angles, rays, glow);
            canvas->unseen[y] += solid_angle * __builtin_popcount(unseen);
            FOR_RAYS (k, rays) {
                image_add(canvas->panorama, y * size.width + (first + k) / side, share * glow[k]);
            }
        }
    }
    return true;
}

static bool carry_lot(Context *ctx, void *job, size_t lot) {
    Canvas *canvas = job;
    const size_t count = canvas->view->set->projection.glints.count;
    const size_t first = canvas->first_glint + lot * LOT;
    const Size size = canvas->panorama->size;
    const Fineness fineness = {0.6f * PI / (float)size.height, true};
    SCOPED(gleams_free) Gleams gleams = {0};
    bool ok =
        carry_glare(ctx, canvas->view, first, min_size(first + LOT, count), fineness, &gleams);
    canvas->lots[lot].count = 0;
    for (size_t i = 0; ok && i < gleams.count; i++)
        ok = stamp_gleam(ctx, canvas->view, &gleams.items[i], size, &canvas->lots[lot]);
    return ok;
}

static bool paint_glare(Context *ctx, Canvas *canvas, Progress progress) {
    const size_t count = canvas->view->set->projection.glints.count;
    while (canvas->first_glint < count) {
        const size_t end = min_size(canvas->first_glint + (size_t)LOT * LOTS_PER_ROUND, count);
        const size_t lots = divide_up(end - canvas->first_glint, LOT);
        if (!parallel_for(ctx,
                          progress_part(progress, (double)canvas->first_glint / (double)count,
                                        (double)end / (double)count),
                          lots, carry_lot, canvas))
            return false;
        for (size_t lot = 0; lot < lots; lot++)
            for (size_t i = 0; i < canvas->lots[lot].count; i++)
                image_add(canvas->panorama, canvas->lots[lot].items[i].texel,
                          canvas->lots[lot].items[i].radiance);
        canvas->first_glint = end;
    }
    return report_progress(ctx, progress.task, progress.to);
}

Image *localize(Context *ctx, const View *view, Size size, double *unseen) {
    SCOPED(canvas_free) Canvas canvas = {.view = view, .panorama = image_new(ctx, size, 3)};
    if (!canvas.panorama)
        return NULL;
    const size_t finest = size.height > size.width / 2 ? size.height : divide_up(size.width, 2);
    canvas.side = finest * LEAST_SIDE < LEAST_ROWS ? divide_up(LEAST_ROWS, finest) : LEAST_SIDE;
    const size_t columns = canvas.side * size.width;
    canvas.bearings = allocate(ctx, columns, sizeof(Vec3));
    canvas.unseen = allocate(ctx, size.height, sizeof(double));
    if (!canvas.bearings || !canvas.unseen)
        return NULL;
    for (size_t column = 0; column < columns; column++) {
        const double phi = 2 * M_PI * ((double)column + 0.5) / (double)columns;
        canvas.bearings[column] = (Vec3){(float)sin(phi), 0, (float)-cos(phi)};
    }

    const Progress progress = {"Localizing", 0, 1};
    if (!parallel_for(ctx, progress_part(progress, 0, 0.7), size.height, gather_row, &canvas) ||
        !paint_glare(ctx, &canvas, progress_part(progress, 0.7, 1)))
        return NULL;
    *unseen = 0;
    for (size_t y = 0; y < size.height; y++)
        *unseen += canvas.unseen[y] / (4 * M_PI);
    return TAKE(canvas.panorama);
}
