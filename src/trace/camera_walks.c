#include "trace/camera_walks.h"

#include "trace/latlong_camera.h"
#include "trace/link.h"

typedef struct {
    const Exposure *exposure;
    Flock flock;
    Rgb radiance[FLOCK_WALKS];
    float starts[FLOCK_WALKS]; /* start_density(), if there are beams. */
} Gatherers;

static void add_light(Gatherers *g, const Walk *walk, Rgb L) {
    g->radiance[flock_index(&g->flock, walk)] += L;
}

static void add_unshadowed(Gatherers *g, Shadows *shadows) {
    shadows_test(g->exposure->world, shadows);
    for (size_t k = 0; k < shadows->count; k++)
        add_light(g, shadows->prospects[k].walk, shadows->prospects[k].light);
}

static void aim_at_beam(const Gatherers *g, const Beam *beam, Shadows *shadows) {
    shadows->count = 0;
    for (size_t k = 0; k < g->flock.live.count; k++) {
        Walk *walk = g->flock.live.items[k];
        Link link;
        if (!link_to(walk, &beam->device, &link))
            continue;
        const Rgb light = beam_light(beam, link.film);
        const float start = g->starts[flock_index(&g->flock, walk)];
        const float share =
            g->exposure->latlong ? 1 : link_share(walk, start, &link, beam_walks(beam, link.pixel));
        if (!is_black(light))
            shadows_add(shadows, walk, link_ray(walk, &beam->device), light * link.value * share);
    }
}

static void add_aimed_light(Gatherers *g) {
    Shadows shadows;
    lights_aim(&g->exposure->lights, &g->flock.live, &shadows);
    add_unshadowed(g, &shadows);
    for (size_t i = 0; i < g->exposure->beams.count; i++) {
        aim_at_beam(g, &g->exposure->beams.items[i], &shadows);
        add_unshadowed(g, &shadows);
    }
}

static void add_met_light(Gatherers *g, int32_t vertex) {
    const Exposure *exposure = g->exposure;
    const Walks *live = &g->flock.live, *escaped = &g->flock.escaped;
    for (size_t k = 0; k < escaped->count && !(vertex == 1 && exposure->hides_sky); k++)
        add_light(g, escaped->items[k], light_beyond(&exposure->lights, escaped->items[k]));
    for (size_t k = 0; k < live->count && exposure->lights.areas.count > 0; k++)
        add_light(g, live->items[k], light_met(&exposure->lights, live->items[k]));
}

static void follow_flock(Gatherers *g) {
    const Exposure *exposure = g->exposure;
    const Walks *live = &g->flock.live;
    const int32_t max_depth = exposure->sampling.max_depth;
    const int32_t last_vertex = lights_can_be_hit(&exposure->lights) ? max_depth : max_depth - 1;
    for (int32_t vertex = 1; live->count > 0; vertex++) {
        const bool notes_starts = vertex == 1 && traces_beams(exposure);
        flock_advance(&g->flock);
        if (vertex <= max_depth)
            add_met_light(g, vertex);
        if (vertex >= max_depth)
            return;
        for (size_t k = 0; notes_starts && k < live->count; k++)
            g->starts[flock_index(&g->flock, live->items[k])] =
                start_density(live->items[k], (float)exposure->sampling.spp);
        add_aimed_light(g);
        if (vertex >= last_vertex)
            return;
        flock_bounce(&g->flock);
        for (size_t k = 0; notes_starts && k < live->count; k++)
            g->starts[flock_index(&g->flock, live->items[k])] *= bounce_peakedness(live->items[k]);
    }
}

static void expose_flock(Gatherers *g, size_t count, Film *film) {
    flock_gather(&g->flock, count);
    memset(g->radiance, 0, sizeof g->radiance);
    follow_flock(g);
    for (size_t k = 0; k < count; k++) {
        const Walk *walk = &g->flock.walks[k];
        film_add_sample(film, walk->film, isfinite(sum3(g->radiance[k])) ? g->radiance[k] : BLACK,
                        walk->vertices > 0 ? 1 : 0);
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
            Walk *walk = &g.flock.walks[count++];
            walk_start(walk, exposure->world, &exposure->camera, pixel,
                       sampler_at(exposure->sampling.seed, STREAM_CAMERA, pixel, sample),
                       exposure->swapped);
            if (exposure->latlong)
                aim_latlong(walk);
            if (count == FLOCK_WALKS ||
                (k + 1 == width * height && sample + 1 == exposure->sampling.spp)) {
                expose_flock(&g, count, film);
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
