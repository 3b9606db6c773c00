/* A path finds a light in two ways, which multiple importance sampling weighs: each vertex samples
 * the lights, and the path may meet one. */
#include "trace/render/camera_paths.h"

#include "base/limits.h"
#include "trace/path/layers.h"
#include "trace/path/mirror_connection.h"
#include "trace/path/wavefront.h"

typedef struct {
    const RenderJob *job;
    const Wavefront *wave;
    const Film *film;
    Rgb L[WAVEFRONT_PATHS + LANES]; /* By slot. The fourth lane is alpha. */
} State;

INLINE UInt pixels_of(const State *state, const Paths *paths) {
    return gather_uints(state->wave->pixel, paths->slot);
}

/* Keeps the light that is to be filtered apart, and returns the other lanes. A swapped picture's
 * walks take their colour where they end, which the filter does not know. */
static Mask set_layers_aside(const State *state, const Paths *paths, const UInt *layer,
                             const Spectrum *L, Mask lanes) {
    const Mask finite = lanes & (lanes_abs(v_sum(*L)) < INFINITY);
    for (uint32_t own = state->job->swapped ? LAYER_BOUNCED : LAYER_SUBSURFACE; own < LAYER_COUNT;
         own++) {
        scatter_add(state->film->layers[own], pixels_of(state, paths), *L,
                    finite & (*layer == own));
        lanes &= *layer != own;
    }
    return lanes;
}

INLINE void add_light(State *state, const Paths *paths, UInt layer, Spectrum L, Mask lanes) {
    if (state->job->denoise)
        lanes = set_layers_aside(state, paths, &layer, &L, lanes);
    scatter_add(state->L, paths->slot, L, lanes);
}

/* The first vertex has most of the noise, so it takes more samples of several lights. */
static uint32_t log2_light_samples(const Lights *lights, int32_t depth) {
    return depth <= 1 && lights->sampled_count > 1;
}

static void add_met_light(State *state, const Paths *paths, LightValue light, Mask lanes,
                          int32_t depth) {
    const float samples = (float)(1 << log2_light_samples(&state->job->lights, depth - 1));
    const Spectrum L = v_scale(v_mul(paths->beta, light.radiance),
                               power_heuristic(paths->pdf, samples * light.pdf));
    add_light(state, paths, layers_met(paths), L, lanes & has_light(L));
}

static void on_escape(void *state, const Paths *paths, Mask escaped, int32_t depth) {
    const RenderJob *job = ((State *)state)->job;
    if (!job->lights.has_sky || depth > job->sampling.max_depth || (depth == 1 && job->hides_sky))
        return;
    const Mask looked_at = escaped & (paths->pdf == INFINITY);
    for (const Light *light = job->lights.items; light < job->lights.items + job->lights.count;
         light++)
        if (light->can_be_met && (depth > 1 || light->emitter.model != EMITTER_DIRECTIONAL))
            add_met_light(state, paths, lights_escaped(light, &paths->ray.direction, looked_at),
                          escaped, depth);
}

/* No path can meet a light that has no size, so its light is sought through glass too. */
static Spectrum light_through_glass(const RenderJob *job, const Vertex *v, const LightSample *light,
                                    Point2 u, Mask lanes) {
    const Target target = {v_where(light->is_distant, light->wi, light->target), light->is_distant,
                           job->sampling.max_depth};
    Refracted path;
    if (!any(lanes) || !refract_to(v, &target, lanes, &path))
        return V_ZERO;

    /* A spot light's intensity is that towards the glass. */
    const Float distance = v_length(v_sub(light->target, v->surface.position));
    const Vector in_line = v_add_scaled(light->target, path.last.direction, -distance);
    const Spectrum arriving =
        lights_sample(job->world, &job->lights, &in_line, &u, path.found).weight;
    return v_only(path.found, v_mul(v_mul(vertex_eval(v, path.wi).value, path.gain), arriving));
}

INLINE Spectrum sampled_light(const RenderJob *job, Vertex *v) {
    const uint32_t log2_count = log2_light_samples(&job->lights, v->depth),
                   count = 1u << log2_count;
    const Sampler unsplit = v->paths->sampler;
    Spectrum sum = V_ZERO;
    for (uint32_t k = 0; k < count; k++) {
        Sampler sampler = split(unsplit, k, log2_count);
        const Point2 u = next_2d(&sampler);
        v->paths->sampler.state = sampler.state;
        const LightSample light =
            lights_sample(job->world, &job->lights, &v->surface.position, &u, v->active);
        const Scattering scattering = vertex_eval(v, light.wi);
        Spectrum L =
            v_scale(v_mul(scattering.value, light.weight),
                    power_heuristic((float)count * light.pdf, scattering.pdf) * (1 / (float)count));
        const Rays shadow = shadow_ray(&v->surface, &light);
        const Mask lit = transmit(v, &shadow, v->active & has_light(L), INCOHERENT, &L);
        sum = v_add(sum, v_only(lit, L));
        if (job->world->bsdf_flags & BSDF_GLASS)
            sum = v_add_scaled(sum,
                               light_through_glass(job, v, &light, u,
                                                   v->active & ~lit & (light.pdf == INFINITY) &
                                                       has_light(scattering.value)),
                               splat(1 / (float)count));
    }
    return v_mul(v->paths->beta, sum);
}

INLINE Spectrum projected_light(const RenderJob *job, const Beam *beam, const Vertex *v) {
    Connection c;
    Spectrum L = V_ZERO;
    if (connect_to(v, &beam->device, &c)) {
        L = v_scale(v_mul(beam_light(beam, c.film), c.value),
                    connection_weight(v, &c, gather(beam->paths, (Int)c.pixel)));
        const Mask seen = seen_by(v, &beam->device, c.valid & (v_sum(L) != 0), &L);
        L = v_only(seen, L);
    }
    if (connect_through_glass(v, &beam->device, job->sampling.max_depth, 1, &c))
        L = v_add(L, v_only(c.valid, v_mul(beam_light(beam, c.film), c.value)));
    for (UInt search = mirror_search(v, &beam->mirrors);
         connect_in_mirrors(v, &beam->mirrors, job->sampling.max_depth, &search, &c);)
        L = v_add(L, v_only(c.valid, v_mul(beam_light(beam, c.film), c.value)));
    return L;
}

static void on_vertex(void *own_state, Vertex *v) {
    State *state = own_state;
    const RenderJob *job = state->job;
    const Paths *paths = v->paths;
    if (v->is_first && job->has_alpha)
        FOR_LANES (k, v->active)
            state->L[paths->slot[k]][3] = 1;
    if (v->flags & QUEUE_EMITS && job->lights.of_shape && v->depth <= job->sampling.max_depth)
        add_met_light(state, paths,
                      lights_hit(job->world, &job->lights, &paths->ray, paths->hit.shape,
                                 &v->surface, v->active),
                      v->active, v->depth);
    if (v->depth >= job->sampling.max_depth)
        return;

    if (job->denoise) {
        const UInt pixels = pixels_of(state, paths);
        layers_note_vertex(v, state->film->guides, &pixels);
    }
    Spectrum L = V_ZERO;
    if (job->lights.sampled_count > 0 && v->flags & BSDF_CONTINUOUS)
        L = sampled_light(job, v);
    if (job->beams.count > 0)
        note_start(v, &job->camera, splat((float)job->sampling.spp));
    for (size_t i = 0; i < job->beams.count; i++)
        L = v_add(L, projected_light(job, &job->beams.items[i], v));
    add_light(state, paths, layers_at(v), L, v->active & (v_sum(L) != 0));
}

static void on_bounce(void *own_state, Vertex *v, const Bounce *bounce) {
    const State *state = own_state;
    if (state->job->beams.count > 0)
        note_bounce(NULL, v, bounce);
    if (state->job->denoise) {
        const UInt pixels = pixels_of(state, v->paths);
        layers_note_bounce(v, bounce, ALL_LANES, state->film->guides, &pixels);
    }
}

/* `x` is a distance from the pixel's centre. film.c has the same profiles. */
INLINE Float filter_weight(Filter filter, Float x) {
    const Float t = lanes_abs(x) / filter.radius;
    if (filter.kind == FILTER_BOX)
        return splat(1);
    return at_least(filter.kind == FILTER_TENT ? 1 - t : lanes_exp(-8 * t * t) - expf(-8), 0);
}

/* Adds up to LANES samples of one pixel, from a slot on, to the pixels that its filter reaches. */
static void add_to_film(const State *state, const Wavefront *wave, uint32_t slot, Mask lanes,
                        Film *film) {
    const Float4 sample = gather4((const float *)(state->L + slot), 4 * lane_numbers());
    const Spectrum L = v_only(lanes & (lanes_abs(v_sum(v_of(sample))) < INFINITY), v_of(sample));
    const Float x = load_floats(wave->film_x + slot), y = load_floats(wave->film_y + slot);
    const int reach = (int)ceilf(film->filter.radius - 0.5f), width = (int)film->size.width;
    const int left = clamp_i((int)x[0] - reach, 0, width),
              right = clamp_i((int)x[0] + reach, 0, width - 1);
    const int bottom = clamp_i((int)y[0] + reach, 0, (int)film->size.height - 1);
    Float across[2 * MAX_FILTER_RADIUS + 1];
    for (int column = left; column <= right; column++)
        across[column - left] = filter_weight(film->filter, x - ((float)column + 0.5f));
    for (int row = clamp_i((int)y[0] - reach, 0, bottom); row <= bottom; row++) {
        const Float down = filter_weight(film->filter, y - ((float)row + 0.5f));
        for (int column = left; column <= right; column++) {
            const Float w = only(lanes, down * across[column - left]);
            FilmPixel *pixel = &film->pixels[(size_t)row * (size_t)width + (size_t)column];
            const Vec3 sums = sum_lanes4(w * L.x, w * L.y, w * L.z, w);
            for (int c = 0; c < 3; c++)
                pixel->rgb[c] += sums[c];
            pixel->weight += sums[3];
            if (state->job->has_alpha)
                pixel->alpha += sum_lanes4(ZERO, ZERO, ZERO, w * sample.w)[3];
        }
    }
}

static void expose(State *state, Wavefront *wave, Film *film) {
    memset(state->L, 0, (wave->count + LANES) * sizeof(Rgb));
    wavefront_trace(wave);
    for (uint32_t slot = 0; slot < wave->count;) {
        const Mask lanes =
            first_lanes(wave->count - slot) & (load_uints(wave->pixel + slot) == wave->pixel[slot]);
        add_to_film(state, wave, slot, lanes, film);
        slot += (uint32_t)__builtin_popcount(mask_bits(lanes));
    }
    wave->count = 0;
}

bool PER_ISA(trace_camera_paths)(Context *ctx, const RenderJob *job, Film *film, Window window) {
    const Sampling *sampling = &job->sampling;
    const int32_t vertices = sampling->max_depth - !lights_can_be_hit(&job->lights);
    SCOPED_MEMORY State *state = allocate(ctx, 1, sizeof(State));
    SCOPED_MEMORY Wavefront *wave = wavefront_new(
        ctx, (PathJob){job->world, &job->camera, job->latlong, job->swapped ? IMPORTANCE : RADIANCE,
                       sampling->seed, STREAM_CAMERA, vertices > 1 ? vertices : 1, state, on_vertex,
                       job->beams.count > 0 || job->denoise ? on_bounce : NULL, on_escape,
                       .hides_lamps = job->hides_lamps});
    if (!state || !wave)
        return false;
    state->job = job, state->wave = wave, state->film = film;
    for (size_t y = window.y; y < window.y + window.height; y++)
        for (size_t x = window.x; x < window.x + window.width; x++)
            for (uint32_t done = 0; done < sampling->spp;) {
                done += wavefront_add(wave, y * film->size.width + x, done, sampling->spp - done);
                if (wave->count < WAVEFRONT_PATHS)
                    continue;
                expose(state, wave, film);
                if (!keep_going(ctx))
                    return false;
            }
    expose(state, wave, film);
    return true;
}
