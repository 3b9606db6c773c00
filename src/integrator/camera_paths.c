#include "integrator/camera_paths.h"

#include "integrator/connection.h"
#include "integrator/latlong_camera.h"

typedef struct {
    const Exposure *exposure;
    Wavefront wavefront;
    Rgb radiance[WAVEFRONT_PATHS];
    float starts[WAVEFRONT_PATHS]; /* start_density(), if there are beams. */
} Gatherers;

static void add_light(Gatherers *g, const Path *path, Rgb L) {
    g->radiance[wavefront_index(&g->wavefront, path)] += L;
}

static void add_unshadowed(Gatherers *g, Shadows *shadows) {
    shadows_test(g->exposure->world, shadows);
    for (size_t k = 0; k < shadows->count; k++)
        add_light(g, shadows->samples[k].path, shadows->samples[k].light);
}

static void aim_at_beam(const Gatherers *g, const Beam *beam, Shadows *shadows) {
    shadows->count = 0;
    for (size_t k = 0; k < g->wavefront.live.count; k++) {
        Path *path = g->wavefront.live.items[k];
        Connection link;
        if (!connect_to(path, &beam->device, &link))
            continue;
        const Rgb light = beam_light(beam, link.film);
        const float start = g->starts[wavefront_index(&g->wavefront, path)];
        const float share = g->exposure->latlong ? 1
                                                 : connection_weight(path, start, &link,
                                                                     beam_paths(beam, link.pixel));
        if (!is_black(light))
            shadows_add(shadows, path, shadow_ray_to(path, &beam->device),
                        light * link.value * share);
    }
}

static void add_aimed_light(Gatherers *g) {
    Shadows shadows;
    lights_sample(&g->exposure->lights, &g->wavefront.live, &shadows);
    add_unshadowed(g, &shadows);
    for (size_t i = 0; i < g->exposure->beams.count; i++) {
        aim_at_beam(g, &g->exposure->beams.items[i], &shadows);
        add_unshadowed(g, &shadows);
    }
}

static void add_met_light(Gatherers *g, int32_t vertex) {
    const Exposure *exposure = g->exposure;
    const Paths *live = &g->wavefront.live, *escaped = &g->wavefront.escaped;
    for (size_t k = 0; k < escaped->count && !(vertex == 1 && exposure->hides_sky); k++)
        add_light(g, escaped->items[k], light_beyond(&exposure->lights, escaped->items[k]));
    for (size_t k = 0; k < live->count && exposure->lights.areas.count > 0; k++)
        add_light(g, live->items[k], light_met(&exposure->lights, live->items[k]));
}

static void follow_wavefront(Gatherers *g) {
    const Exposure *exposure = g->exposure;
    const Paths *live = &g->wavefront.live;
    const int32_t max_depth = exposure->sampling.max_depth;
    const int32_t last_vertex = lights_can_be_hit(&exposure->lights) ? max_depth : max_depth - 1;
    for (int32_t vertex = 1; live->count > 0; vertex++) {
        const bool notes_starts = vertex == 1 && traces_beams(exposure);
        wavefront_advance(&g->wavefront);
        if (vertex <= max_depth)
            add_met_light(g, vertex);
        if (vertex >= max_depth)
            return;
        for (size_t k = 0; notes_starts && k < live->count; k++)
            g->starts[wavefront_index(&g->wavefront, live->items[k])] =
                start_density(live->items[k], (float)exposure->sampling.spp);
        add_aimed_light(g);
        if (vertex >= last_vertex)
            return;
        wavefront_bounce(&g->wavefront);
        for (size_t k = 0; notes_starts && k < live->count; k++)
            g->starts[wavefront_index(&g->wavefront, live->items[k])] *=
                bounce_peakedness(live->items[k]);
    }
}

static void expose_wavefront(Gatherers *g, size_t count, Film *film) {
    wavefront_gather(&g->wavefront, count);
    memset(g->radiance, 0, sizeof g->radiance);
    follow_wavefront(g);
    for (size_t k = 0; k < count; k++) {
        const Path *path = &g->wavefront.paths[k];
        film_add_sample(film, path->film, isfinite(sum3(g->radiance[k])) ? g->radiance[k] : BLACK,
                        path->vertices > 0 ? 1 : 0);
    }
}

HOT_LOOP void trace_window(const Exposure *exposure, Film *film, size_t left, size_t top,
                           size_t width, size_t height) {
    Gatherers g;
    g.exposure = exposure;
    size_t count = 0;
    for (size_t k = 0; k < width * height; k++) {
        const size_t pixel = (top + k / width) * film->size.width + left + k % width;
        for (uint32_t sample = 0; sample < exposure->sampling.spp; sample++) {
            Path *path = &g.wavefront.paths[count++];
            path_start(path, exposure->world, &exposure->camera, pixel,
                       sampler_at(exposure->sampling.seed, STREAM_CAMERA, pixel, sample),
                       exposure->swapped);
            if (exposure->latlong)
                aim_latlong(path);
            if (count == WAVEFRONT_PATHS ||
                (k + 1 == width * height && sample + 1 == exposure->sampling.spp)) {
                expose_wavefront(&g, count, film);
                count = 0;
            }
        }
    }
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
    const Size size = pass->film->size;
    const size_t left = (2 * (block % pass->across) + pass->pass % 2) * pass->side;
    const size_t top = (2 * (block / pass->across) + pass->pass / 2) * pass->side;
    if (left < size.width && top < size.height)
        trace_window(pass->exposure, pass->film, left, top, min_size(pass->side, size.width - left),
                     min_size(pass->side, size.height - top));
    return true;
}

bool trace_camera(Context *ctx, const Exposure *exposure, Film *film, Progress progress) {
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
