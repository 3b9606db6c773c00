/* A cell's paths find its beams. One path of each beam is then traced twice more, from a little to
 * the right and from a little below, with the same random numbers. */
#include "trace/path/mirror_map.h"

#include "trace/path/connection.h"
#include "trace/path/wavefront.h"

enum { MOST_BEAMS = 8 }; /* For each cell. There are at least twice as many paths. */

static const float NUDGE = 0.125f; /* In cells. */

/* A beam that fans out by more radians than this has crossed an edge of its mirror. */
static const float WIDEST_FAN = 0.2f;

typedef struct {
    Vec3 origin, direction;
} Line;

typedef struct {
    uint32_t column, sample;
    uint32_t route, shape; /* A hash of the bounces, and where they end. */
    int32_t depth;
    Vec3 position;
    float cosine;
    Rgb beta;
    Line lines[3]; /* The last segment: nudged along X, along Y, and as it is. */
} Found;

enum { UNNUDGED = 2 };

typedef struct {
    const Wavefront *wave;
    int pass; /* Which of the lines is traced. */
    uint32_t first_column;
    uint32_t routes[WAVEFRONT_PATHS]; /* By slot. */
    uint8_t counts[WAVEFRONT_PATHS];  /* By column, from the first. */
    uint16_t beams_of[WAVEFRONT_PATHS][MOST_BEAMS];
    uint32_t count;
    Found found[WAVEFRONT_PATHS]; /* In a nudged pass, by slot. */
} State;

static Line line_of(const Paths *paths, int k) {
    return (Line){v_lane(&paths->ray.origin, k), v_lane(&paths->ray.direction, k)};
}

static void note_beam(State *state, const Vertex *v, int k) {
    const Paths *paths = v->paths;
    const uint32_t slot = paths->slot[k],
                   column = state->wave->pixel[slot] % state->wave->job.device->size.width,
                   cell = column - state->first_column;
    for (size_t b = 0; b < state->counts[cell]; b++) {
        Found *known = &state->found[state->beams_of[cell][b]];
        if (known->route == state->routes[slot] && known->shape == paths->hit.shape[k]) {
            known->beta += v_lane(&paths->beta, k);
            return;
        }
    }
    if (state->counts[cell] == MOST_BEAMS)
        return;
    state->beams_of[cell][state->counts[cell]++] = (uint16_t)state->count;
    state->found[state->count++] = (Found){column,
                                           state->wave->sample[slot],
                                           state->routes[slot],
                                           paths->hit.shape[k],
                                           v->depth,
                                           v_lane(&v->surface.position, k),
                                           v->cos_geometric[k],
                                           v_lane(&paths->beta, k),
                                           {[UNNUDGED] = line_of(paths, k)}};
}

static void on_vertex(void *own_state, Vertex *v) {
    State *state = own_state;
    const bool scatters = v->flags & BSDF_CONTINUOUS && !(v->flags & QUEUE_MEDIUM);
    FOR_LANES (k, v->active & (v->paths->payload[LEAD] == SOME_MIRROR)) {
        const uint32_t slot = v->paths->slot[k];
        if (state->pass == UNNUDGED && scatters)
            note_beam(state, v, k);
        if (state->pass != UNNUDGED && state->found[slot].route == state->routes[slot])
            state->found[slot].lines[state->pass] = line_of(v->paths, k);
    }
    if (!(v->flags & BSDF_MAY_MIRROR))
        v->active = NO_LANES;
}

static void on_bounce(void *own_state, Vertex *v, const Bounce *bounce) {
    State *state = own_state;
    note_bounce(NULL, v, bounce);
    v->active &= (bounce->f == INFINITY) & ~bounce->enters;
    const Mask passes = v_dot(bounce->direction, v->frame.n) * v->wo.z < 0;
    FOR_LANES (k, v->active) {
        uint32_t *route = &state->routes[v->paths->slot[k]];
        *route = (uint32_t)mix_bits(((uint64_t)*route << 32) +
                                    2 * (uint64_t)v->paths->hit.shape[k] + (passes[k] ? 1 : 2));
    }
}

static void trace_pass(State *state, Wavefront *wave, int pass) {
    memset(state->routes, 0, sizeof state->routes);
    state->pass = pass;
    wavefront_trace(wave);
    wave->count = 0;
}

/* Where a line crosses the plane through a point that is square to a direction. */
static Vec3 crossing(const Line *line, Vec3 point, Vec3 direction) {
    return line->origin + line->direction * (dot(point - line->origin, direction) /
                                             dot(line->direction, direction));
}

static uint32_t morton_code(uint32_t x, uint32_t y) {
    uint32_t code = 0;
    for (int bit = 0; bit < 16; bit++)
        code |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
    return code;
}

/* False if a nudged path took another route. */
static bool land(const LatticeJob *job, const Found *beam, uint32_t row, Landing *landing) {
    const Vec3 d = beam->lines[UNNUDGED].direction,
               middle = crossing(&beam->lines[UNNUDGED], beam->position, d);
    Vec3 sides[2];
    for (int axis = X; axis <= Y; axis++) {
        if (length(beam->lines[axis].direction - d) > WIDEST_FAN * NUDGE)
            return false;
        sides[axis] = (crossing(&beam->lines[axis], middle, d) - middle) / NUDGE;
    }
    const float area = dot(cross(sides[X], sides[Y]), d);
    const float reach = (length(sides[X]) + length(sides[Y])) / max_f(beam->cosine, 0.05f);
    const Vec3 extent = (abs3(sides[X]) + abs3(sides[Y])) / 2 + abs3(d) * reach;
    *landing =
        (Landing){middle,
                  d,
                  {cross(sides[Y], d) / area, cross(d, sides[X]) / area},
                  beam->beta * (pixel_area(&job->lattice) / fabsf(area) / (float)job->sampling.spp),
                  {middle - extent, middle + extent},
                  {(float)beam->column + 0.5f, (float)row + 0.5f},
                  reach,
                  beam->depth,
                  (uint64_t)(beam->route + beam->shape) << 32 | morton_code(beam->column, row)};
    return area != 0;
}

/* `lattice` is the wavefront's device. */
static void find_beams(State *state, Wavefront *wave, Pinhole *lattice, size_t row, uint32_t cells,
                       uint32_t spp) {
    const size_t first = row * lattice->size.width;
    const Vec2 centre = lattice->centre;
    state->count = 0;
    memset(state->counts, 0, cells);
    for (uint32_t cell = 0; cell < cells; cell++)
        wavefront_add(wave, first + state->first_column + cell, 0, spp);
    trace_pass(state, wave, UNNUDGED);
    for (int axis = X; axis <= Y && state->count > 0; axis++) {
        lattice->centre =
            (Vec2){centre.x - (axis == X ? NUDGE : 0), centre.y - (axis == Y ? NUDGE : 0)};
        for (const Found *beam = state->found; beam < state->found + state->count; beam++)
            wavefront_add(wave, first + beam->column, beam->sample, 1);
        trace_pass(state, wave, axis);
    }
    lattice->centre = centre;
}

bool PER_ISA(trace_lattice_row)(Context *ctx, void *lattice_job, size_t row) {
    const LatticeJob *job = lattice_job;
    const uint32_t spp = job->sampling.spp, at_once = WAVEFRONT_PATHS / spp;
    Pinhole lattice = job->lattice;
    SCOPED_MEMORY State *state = allocate(ctx, 1, sizeof(State));
    SCOPED_MEMORY Wavefront *wave = wavefront_new(
        ctx,
        (PathJob){job->world, &lattice, .mode = job->mode, .seed = job->sampling.seed,
                  .stream = STREAM_MIRRORS, .max_vertices = job->sampling.max_depth, .state = state,
                  .on_vertex = on_vertex, .on_bounce = on_bounce, .from_centre = true});
    if (!state || !wave)
        return false;
    state->wave = wave;
    for (; state->first_column < lattice.size.width; state->first_column += at_once) {
        find_beams(state, wave, &lattice, row,
                   (uint32_t)min_size(at_once, lattice.size.width - state->first_column), spp);
        for (const Found *beam = state->found; beam < state->found + state->count; beam++) {
            Landing landing;
            if (land(job, beam, (uint32_t)row, &landing) &&
                !LIST_PUSH(ctx, &job->rows[row], landing))
                return false;
        }
    }
    return true;
}
