#include "integrator/exposure.h"

#include "base/resources.h"
#include "integrator/camera_paths.h"

void exposure_free(Exposure *exposure) {
    lights_free(&exposure->lights);
    for (size_t i = 0; i < exposure->beams.count; i++)
        beam_free(&exposure->beams.items[i]);
    free(exposure->beams.items);
}

static bool trace_beams(Context *ctx, const Exposure *exposure, Film *film, Progress progress) {
    const size_t count = exposure->beams.count;
    double flux = 0;
    for (size_t i = 0; i < count; i++)
        flux += exposure->beams.items[i].flux;
    if (!splat_buffer_new(ctx, pixel_count(film->size),
                          typical_radiance(exposure->world, &exposure->camera, flux),
                          &film->splats))
        return false;
    for (size_t i = 0; i < count; i++) {
        BeamTrace trace = {exposure->world,    &exposure->beams.items[i], &exposure->camera, film,
                           exposure->sampling, !exposure->swapped};
        if (!beam_trace(ctx, &trace,
                        progress_part(progress, (double)i / (double)count,
                                      (double)(i + 1) / (double)count)))
            return false;
    }
    return true;
}

Image *expose(Context *ctx, const Exposure *exposure, Progress progress) {
    const bool has_beams = traces_beams(exposure);
    const double camera_part = has_beams ? 0.5 : 1;
    SCOPED(film_free) Film film = {0};
    const bool ok =
        check_memory(ctx, exposure->world->scene->name,
                     (double)pixel_count(exposure->camera.size) *
                         (sizeof(FilmPixel) + 12 + (has_beams ? 24 : 0))) &&
        film_new(ctx, exposure->camera.size, exposure->filter, &film) &&
        trace_camera(ctx, exposure, &film, progress_part(progress, 0, camera_part)) &&
        (!has_beams || trace_beams(ctx, exposure, &film, progress_part(progress, camera_part, 1)));
    return ok ? film_develop(ctx, &film, exposure->has_alpha ? 4 : 3) : NULL;
}
