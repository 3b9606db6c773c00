#include "trace/render/render.h"

#include "base/os/resources.h"
#include "trace/render/film.h"
#include "trace/render/light_paths.h"

/* Blocks are at least twice as wide as the filter's radius, and each of four rounds takes every
 * other block of every other row. So no two threads touch one pixel, and sums keep their order. */
typedef struct {
    const RenderJob *job;
    Film *film;
    uint32_t side, number, across;
} Round;

static bool trace_block(Context *ctx, void *job, size_t block) {
    const Round *round = job;
    const Size size = round->film->size;
    const uint32_t x = (2 * ((uint32_t)block % round->across) + round->number % 2) * round->side;
    const uint32_t y = (2 * ((uint32_t)block / round->across) + round->number / 2) * round->side;
    return x >= size.width || y >= size.height ||
           trace_camera_paths(ctx, round->job, round->film,
                              (Window){x, y, (uint32_t)min_size(round->side, size.width - x),
                                       (uint32_t)min_size(round->side, size.height - y)});
}

static bool trace_camera(Context *ctx, const RenderJob *job, Film *film, Progress progress) {
    /* With few paths, wider blocks fill a wavefront. */
    const float half = max_f(job->filter.radius, job->sampling.spp < 32 ? 16 : 4);
    Round round = {job, film, 2 * (uint32_t)ceilf(half)};
    round.across = (uint32_t)divide_up(film->size.width, 2 * (size_t)round.side);
    const size_t blocks = round.across * divide_up(film->size.height, 2 * (size_t)round.side);
    for (; round.number < 4; round.number++)
        if (!parallel_for(ctx,
                          progress_part(progress, round.number / 4.0, (round.number + 1) / 4.0),
                          blocks, trace_block, &round))
            return false;
    return true;
}

static bool trace_beams(Context *ctx, const RenderJob *job, Film *film, Progress progress) {
    const size_t count = job->beams.count;
    double flux = 0, typical = 0;
    for (size_t i = 0; i < count; i++)
        flux += job->beams.items[i].flux;
    if (!typical_radiance(ctx, job->world, &job->camera, flux, &typical) ||
        !splat_buffer_new(ctx, pixel_count(film->size), typical, &film->splats))
        return false;
    for (size_t i = 0; i < count; i++) {
        LightPaths paths = {job->world, &job->beams.items[i], &job->camera,
                            film,       job->sampling,        job->swapped};
        if (!FOR_ISA(job->world->isa,
                     trace_light_paths)(ctx, &paths,
                                        progress_part(progress, (double)i / (double)count,
                                                      (double)(i + 1) / (double)count)))
            return false;
    }
    return true;
}

Image *trace_picture(Context *ctx, RenderJob *job, Progress progress) {
    /* Paths from a projector can be connected to a pinhole only. */
    const bool has_light_paths =
        job->beams.count > 0 && !job->latlong && is_true_pinhole(&job->camera);
    const double pixels = (double)pixel_count(job->camera.size);
    if (!check_memory(ctx, job->world->scene->name,
                      pixels * (sizeof(FilmPixel) + 12 + (has_light_paths ? 24 : 0) +
                                (job->denoise ? LAYERED_PIXEL_BYTES : 0))))
        return NULL;
    for (Beam *beam = job->beams.items; beam && beam < job->beams.items + job->beams.count; beam++)
        if (!mirror_map_new(ctx, job->world, &beam->device, job->swapped ? RADIANCE : IMPORTANCE,
                            &job->sampling, pixels * job->sampling.spp, &beam->mirrors))
            return NULL;
    double light_paths = 0;
    for (size_t i = 0; has_light_paths && i < job->beams.count; i++) {
        if (!beam_plan_paths(ctx, job->world, &job->camera, &job->sampling, &job->beams.items[i]))
            return NULL;
        light_paths += (double)beam_path_count(&job->beams.items[i]);
    }
    const double camera_part = 1 / (1 + light_paths / (pixels * job->sampling.spp));
    SCOPED(film_free) Film film = {0};
    const bool ok =
        film_new(ctx, job->camera.size, job->filter, &film) &&
        (!job->denoise || film_add_layers(ctx, &film)) &&
        trace_camera(ctx, job, &film, progress_part(progress, 0, camera_part)) &&
        (!has_light_paths || trace_beams(ctx, job, &film, progress_part(progress, camera_part, 1)));
    SCOPED_IMAGE Image *picture = ok ? film_develop(ctx, &film, job->has_alpha ? 4 : 3) : NULL;
    const PixelCone cone =
        job->latlong ? (PixelCone){0, PI / (float)film.size.height} : pixel_cone(&job->camera);
    return picture && (!job->denoise || film_develop_layers(ctx, &film, job->camera.position, cone,
                                                            job->sampling.spp, picture))
               ? TAKE(picture)
               : NULL;
}
