#include "trace/exposure.h"

#include "trace/latlong_camera.h"
#include "trace/link.h"

void exposure_free(Exposure *exposure) {
    lights_free(&exposure->lights);
    for (size_t i = 0; i < exposure->beams.count; i++)
        beam_free(&exposure->beams.items[i]);
    free(exposure->beams.items);
}

/* Walks from a projector can be linked to a pinhole only. */
static bool traces_beams(const Exposure *exposure) {
    return exposure->beams.count > 0 && !exposure->latlong;
}

static Rgb light_from_beams(const Exposure *exposure, const Walk *walk, float start) {
    Rgb L = BLACK;
    for (size_t i = 0; i < exposure->beams.count; i++) {
        const Beam *beam = &exposure->beams.items[i];
        Link link;
        if (!link_to(walk, &beam->device, &link))
            continue;
        const Rgb light = beam_light(beam, link.film);
        if (!is_black(light) && link_is_clear(walk, &beam->device))
            L += light * link.value *
                 (exposure->latlong ? 1
                                    : link_share(walk, start, &link, beam_walks(beam, link.pixel)));
    }
    return L;
}

/* The radiance that arrives along a walk's first ray. */
static Rgb radiance(const Exposure *exposure, Walk *walk) {
    const Lights *lights = &exposure->lights;
    const int32_t max_depth = exposure->sampling.max_depth;
    const int32_t last_vertex = lights_can_be_hit(lights) ? max_depth : max_depth - 1;
    const bool has_beams = traces_beams(exposure);
    Rgb L = BLACK;
    float start = 0;
    while (walk_advance(walk)) {
        if (walk->vertices <= max_depth)
            L += light_met(lights, walk);
        if (walk->vertices >= max_depth)
            return L;
        if (has_beams && walk->vertices == 1)
            start = start_density(walk, (float)exposure->sampling.spp);
        L += light_aimed_at(lights, walk) + light_from_beams(exposure, walk, start);

        if (walk->vertices >= last_vertex || !walk_bounce(walk))
            return L;
        if (has_beams && walk->vertices == 1)
            start *= bounce_peakedness(walk);
    }
    const bool hidden = walk->vertices == 0 && (exposure->hides_sky || max_depth == 0);
    return hidden ? L : L + light_beyond(lights, walk);
}

/* Blocks are twice as wide as the filter's radius, and each of four passes takes every other block
 * of every other row. So no two threads touch one pixel, and sums keep their order. */
typedef struct {
    const Exposure *exposure;
    Film *film;
    size_t side, pass, across;
} Pass;

static bool expose_block(Context *ctx, void *job, size_t block) {
    (void)ctx;
    const Pass *pass = job;
    const Exposure *exposure = pass->exposure;
    const Size size = exposure->camera.size;
    const size_t left = (2 * (block % pass->across) + pass->pass % 2) * pass->side;
    const size_t top = (2 * (block / pass->across) + pass->pass / 2) * pass->side;
    for (size_t y = top; y < min_size(top + pass->side, size.height); y++)
        for (size_t x = left; x < min_size(left + pass->side, size.width); x++)
            for (uint32_t sample = 0; sample < exposure->sampling.spp; sample++) {
                const size_t pixel = y * size.width + x;
                Walk walk;
                walk_start(&walk, exposure->world, &exposure->camera, pixel,
                           sampler_at(exposure->sampling.seed, STREAM_CAMERA, pixel, sample),
                           exposure->swapped);
                if (exposure->latlong)
                    aim_latlong(&walk);
                const Rgb L = radiance(exposure, &walk);
                film_add_sample(pass->film, walk.film, isfinite(sum3(L)) ? L : BLACK,
                                walk.vertices > 0 ? 1 : 0);
            }
    return true;
}

static bool trace_camera(Context *ctx, const Exposure *exposure, Film *film, Progress progress) {
    const size_t side = 2 * (size_t)ceilf(max_f(exposure->filter.radius, 4));
    Pass pass = {exposure, film, side, 0, divide_up(film->size.width, 2 * side)};
    const size_t blocks = pass.across * divide_up(film->size.height, 2 * side);
    for (; pass.pass < 4; pass.pass++)
        if (!parallel_for(
                ctx, progress_part(progress, (double)pass.pass / 4, (double)(pass.pass + 1) / 4),
                blocks, expose_block, &pass))
            return false;
    return true;
}

static bool trace_beams(Context *ctx, const Exposure *exposure, Film *film, Progress progress) {
    const size_t count = exposure->beams.count;
    double flux = 0;
    for (size_t i = 0; i < count; i++)
        flux += exposure->beams.items[i].flux;
    if (!tally_new(ctx, pixel_count(film->size),
                   typical_radiance(exposure->world, &exposure->camera, flux), &film->splats))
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
        film_new(ctx, exposure->camera.size, exposure->filter, &film) &&
        trace_camera(ctx, exposure, &film, progress_part(progress, 0, camera_part)) &&
        (!has_beams || trace_beams(ctx, exposure, &film, progress_part(progress, camera_part, 1)));
    return ok ? film_develop(ctx, &film, exposure->has_alpha ? 4 : 3) : NULL;
}
