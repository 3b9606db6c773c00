#include "trace/render/light_paths.h"

#include "trace/path/connection.h"
#include "trace/path/wavefront.h"

enum { PATHS_PER_STEP = 4 * WAVEFRONT_PATHS };

typedef struct {
    const LightPaths *job;
    const Wavefront *wave;
} State;

INLINE void add_splats(const Film *film, const Connection *c, Spectrum L, Point2 u, Mask lanes) {
    FOR_LANES (k, lanes)
        film_add_splat(film, (Vec2){c->film.x[k], c->film.y[k]}, v_lane(&L, k),
                       (Vec2){u.x[k], u.y[k]});
}

/* Each path's share of the light from its place on the slide. */
INLINE Spectrum carried_light(const State *state, const Vertex *v, Float paths) {
    const Beam *beam = state->job->beam;
    const Int slot = (Int)v->paths->slot;
    const Point2 start = {gather(state->wave->film_x, slot), gather(state->wave->film_y, slot)};
    return v_scale(beam_light(beam, start),
                   square(beam->device.pitch / state->job->camera->pitch) / paths);
}

static void splat_vertex(void *own_state, Vertex *v) {
    const State *state = own_state;
    const LightPaths *job = state->job;
    const Float paths =
        gather(job->beam->paths, (Int)gather_uints(state->wave->pixel, v->paths->slot));
    note_start(v, &job->beam->device, paths);
    const Point2 u =
        job->film->filter.kind == FILTER_BOX ? (Point2){ZERO, ZERO} : next_2d(&v->paths->sampler);
    Connection c;
    if (connect_to(v, job->camera, &c)) {
        Spectrum L = v_scale(v_mul(carried_light(state, v, paths), c.value),
                             connection_weight(v, &c, splat((float)job->sampling.spp)));
        const Mask seen = seen_by(v, job->camera, c.valid, &L);
        add_splats(job->film, &c, L, u, seen);
    }
    if (connect_through_glass(v, job->camera, job->sampling.max_depth, 0, &c))
        add_splats(job->film, &c, v_mul(carried_light(state, v, paths), c.value), u, c.valid);
}

static size_t pixel_of_path(const Beam *beam, uint64_t path) {
    size_t first = 0;
    for (size_t count = pixel_count(beam->device.size); count > 1; count -= count / 2)
        first += beam->first_path[first + count / 2] <= path ? count / 2 : 0;
    return first;
}

static bool trace_step(Context *ctx, void *light_paths, size_t step) {
    const LightPaths *job = light_paths;
    const uint64_t *first_path = job->beam->first_path;
    State state = {job};
    SCOPED_MEMORY Wavefront *wave = wavefront_new(
        ctx, (PathJob){job->world, &job->beam->device, .mode = job->swapped ? RADIANCE : IMPORTANCE,
                       .seed = job->sampling.seed, .stream = STREAM_PROJECTOR,
                       .max_vertices = job->sampling.max_depth - 1, .state = &state,
                       .on_vertex = splat_vertex, .on_bounce = note_bounce});
    if (!wave)
        return false;
    state.wave = wave;
    uint64_t path = step * PATHS_PER_STEP;
    const uint64_t end = min_size(path + PATHS_PER_STEP, beam_path_count(job->beam));
    for (size_t pixel = pixel_of_path(job->beam, path); path < end;) {
        while (first_path[pixel + 1] <= path)
            pixel++;
        path += wavefront_add(wave, pixel, (uint32_t)(path - first_path[pixel]),
                              (uint32_t)(min_size(first_path[pixel + 1], end) - path));
        if (wave->count == WAVEFRONT_PATHS || path == end) {
            wavefront_trace(wave);
            wave->count = 0;
        }
    }
    return true;
}

bool PER_ISA(trace_light_paths)(Context *ctx, LightPaths *job, Progress progress) {
    return parallel_for(ctx, progress, divide_up(beam_path_count(job->beam), PATHS_PER_STEP),
                        trace_step, job);
}
