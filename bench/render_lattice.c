/* The pixels of `render --env` on a lattice, as a small picture. They are a fair sample of a
 * reference that would take hours in full.
 *
 *     render_lattice SCENE PANORAMA ROTATE SIDE STEP SPP SEED OUT.exr
 *
 * The whole picture is SIDE square. Pixel (x, y) of the result is its (x + 1/2, y + 1/2) STEP. */
#include "trace/render/camera_paths.h"

#include <lumat/lumat.h>

typedef struct {
    const RenderJob *job;
    Film *film;
    Image *picture;
    uint32_t step;
} Lattice;

static bool trace_pixel(Context *ctx, void *job, size_t i) {
    const Lattice *lattice = job;
    const uint32_t side = lattice->picture->size.width, step = lattice->step;
    const uint32_t x = (uint32_t)i % side * step + step / 2,
                   y = (uint32_t)i / side * step + step / 2;
    if (!trace_camera_paths(ctx, lattice->job, lattice->film, (Window){x, y, 1, 1}))
        return false;
    const FilmPixel *sum = &lattice->film->pixels[(size_t)y * lattice->film->size.width + x];
    for (size_t c = 0; c < 4; c++)
        image_pixel(lattice->picture, i)[c] =
            (float)((c < 3 ? sum->rgb[c] : sum->alpha) / sum->weight);
    return true;
}

static uint32_t whole(const char *text) { return (uint32_t)strtoul(text, NULL, 10); }

static bool run(Context *ctx, char **args) {
    SCOPED(world_release) World *world = NULL;
    SCOPED_IMAGE Image *panorama = NULL;
    if (lumat_scene_open(ctx, args[1], NULL, &world) ||
        lumat_panorama_read(ctx, args[2], &panorama))
        return false;
    const uint32_t side = whole(args[4]), step = whole(args[5]);
    SCOPED(render_job_free)
    RenderJob job = {.world = world, .filter = BOX_FILTER, .hides_sky = true, .has_alpha = true};
    SCOPED(film_free) Film film = {0};
    SCOPED_IMAGE Image *picture = image_new(ctx, (Size){side / step, side / step}, 4);
    const Emitter sky = {EMITTER_ENVMAP,
                         .to_world = rotation((Point){{0, 1, 0}}, strtof(args[3], NULL)),
                         .colour = WHITE, .image = panorama};
    return picture &&
           world_sampling(ctx, world, (lumat_sampling){whole(args[6]), whole(args[7])}, 1,
                          &job.sampling) &&
           lens_pinhole(ctx, &world->scene->camera, (Size){side, side}, &job.camera) &&
           lights_new(ctx, world, &sky, 1, &job.lights) &&
           film_new(ctx, job.camera.size, BOX_FILTER, &film) &&
           parallel_for(ctx, NO_PROGRESS, pixel_count(picture->size), trace_pixel,
                        &(Lattice){&job, &film, picture, step}) &&
           lumat_image_write(ctx, picture, args[8], NULL) == LUMAT_OK;
}

int main(int argc, char **argv) {
    Context ctx = {0};
    if (argc == 9 && run(&ctx, argv))
        return 0;
    fprintf(stderr, "render_lattice: %s\n", argc == 9 ? ctx.message : "it takes 8 arguments");
    return 1;
}
