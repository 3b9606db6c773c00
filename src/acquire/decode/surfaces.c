/* On one surface, lobes change slowly from pixel to pixel. */
#include "acquire/decode/lobe_map.h"

#include "acquire/bounce/blur.h"
#include "base/jobs/parallel.h"
#include "image/compare.h"

enum { SMOOTHING_ROUNDS = 4 };

/* How far a place is from the middle of its neighbours' for true reasons, in pixels. */
static const float BEND = 0.03f;

/* A pixel's spread and bounced share are about this near to its neighbours', as fractions. */
static const float SPREAD_SCATTER = 0.15f, BOUNCED_SCATTER = 0.03f;

/* The step to one side is taken alone if the other is much longer, as it is at an outline. */
static Vec2 step_along(const LobeMap *map, size_t x, size_t y, int across, const DirectLobe *own) {
    Vec2 steps[2] = {{0}};
    float lengths[2] = {INFINITY, INFINITY};
    for (int side = 0; side < 2; side++) {
        const int sign = 2 * side - 1;
        const DirectLobe *other = lobe_beside(map, x, y, sign * across, sign * (1 - across), own);
        if (!other)
            continue;
        steps[side] = (Vec2){(float)sign * (other->at[X] - own->at[X]),
                             (float)sign * (other->at[Y] - own->at[Y])};
        lengths[side] = fabsf(steps[side].x) + fabsf(steps[side].y);
    }
    if (fabsf(lengths[0] - lengths[1]) < 1.5f + 0.5f * min_f(lengths[0], lengths[1]))
        return (Vec2){(steps[0].x + steps[1].x) / 2, (steps[0].y + steps[1].y) / 2};
    return steps[lengths[1] < lengths[0]];
}

Jacobian jacobian_at(const LobeMap *map, size_t x, size_t y, const DirectLobe *own) {
    return (Jacobian){step_along(map, x, y, 1, own), step_along(map, x, y, 0, own)};
}

typedef struct {
    LobeMap *map;
    Vec3 *usual;     /* Weighted sums of the variances along x and y, the bounced share, and 1. */
    Vec2 *from, *to; /* Places. */
} Polishing;

static bool note_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Polishing *p = job;
    const Session *session = p->map->session;
    for (size_t j = y * p->map->size.width; j < (y + 1) * p->map->size.width; j++) {
        const DirectLobe *lobe = &p->map->lobes[j];
        const float flood = brightness_at(session->flood, j) / session->white;
        if (p->map->states[j] == SURE_PIXEL)
            p->usual[j] =
                min_f(flood, lobe->direct) * (Vec3){lobe->spread[X] + tent_variance(lobe->at[X]),
                                                    lobe->spread[Y] + tent_variance(lobe->at[Y]),
                                                    1 - lobe->direct / flood, 1};
    }
    return true;
}

static bool refit_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Polishing *p = job;
    for (size_t j = y * p->map->size.width; j < (y + 1) * p->map->size.width; j++) {
        DirectLobe *lobe = &p->map->lobes[j];
        if (p->map->states[j] == SURE_PIXEL && p->usual[j][3] > 0) {
            const Vec3 usual = p->usual[j] / p->usual[j][3];
            Signal signal;
            read_signal(p->map, j, &signal);
            ignore_rough(p->map->model, &signal);
            LobePrior prior = {.bounced = usual[2] * signal.flood,
                               .bounced_weight =
                                   1 / square(BOUNCED_SCATTER * signal.flood + 1e-6f)};
            for (int a = X; a <= Y; a++) {
                prior.spread[a] = max_f(usual[a] - tent_variance(lobe->at[a]), 0);
                prior.spread_weight[a] = 1 / square(SPREAD_SCATTER * (usual[a] + 0.3f));
            }
            refine_lobe(p->map->model, &signal, &prior, lobe);
        }
        for (int a = X; a <= Y; a++) {
            const size_t period = p->map->model->stripes.axes[a].period;
            lobe->doubt[a] += period >= LONG_WAVE ? square((float)period / (2 * LONG_WAVE)) : 0;
        }
        p->from[j] = (Vec2){lobe->at[X], lobe->at[Y]};
    }
    return true;
}

/* A Wiener filter, which gives way where the place is further off than noise would put it. */
static float drawn_towards(float own, float doubt, float middle) {
    const float real = max_f(square(middle - own) - 6 * doubt, 0) + square(BEND);
    return own + (middle - own) * doubt / (doubt + real);
}

static Vec2 smoothed_place(const Polishing *p, size_t x, size_t y) {
    static const int LINES[4][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};
    const LobeMap *map = p->map;
    const size_t j = y * map->size.width + x;
    const DirectLobe *own = &map->lobes[j];
    Vec2 sum = {0};
    float lines = 0;
    for (size_t k = 0; k < COUNT_OF(LINES) && own->direct > 0; k++) {
        const DirectLobe *ends[2] = {lobe_beside(map, x, y, LINES[k][X], LINES[k][Y], own),
                                     lobe_beside(map, x, y, -LINES[k][X], -LINES[k][Y], own)};
        if (!ends[0] || !ends[1])
            continue;
        const Vec2 a = p->from[ends[0] - map->lobes], b = p->from[ends[1] - map->lobes];
        sum = (Vec2){sum.x + (a.x + b.x) / 2, sum.y + (a.y + b.y) / 2}, lines++;
    }
    return lines > 0 ? (Vec2){drawn_towards(own->at[X], own->doubt[X], sum.x / lines),
                              drawn_towards(own->at[Y], own->doubt[Y], sum.y / lines)}
                     : p->from[j];
}

static bool smooth_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Polishing *p = job;
    for (size_t x = 0; x < p->map->size.width; x++)
        p->to[y * p->map->size.width + x] = smoothed_place(p, x, y);
    return true;
}

bool polish_lobes(Context *ctx, LobeMap *map) {
    const size_t pixels = pixel_count(map->size), rows = map->size.height;
    SCOPED_MEMORY Vec3 *usual = allocate(ctx, pixels, sizeof(Vec3));
    SCOPED_MEMORY Vec2 *places = allocate(ctx, 2 * pixels, sizeof(Vec2));
    if (!usual || !places)
        return false;
    Polishing job = {map, usual, places, places + pixels};
    if (!parallel_for(ctx, NO_PROGRESS, rows, note_row, &job) ||
        !blur(ctx, usual, map->size, 1.5f, NULL) ||
        !parallel_for(ctx, (Progress){"Finding T", 0.4, 0.5}, rows, refit_row, &job))
        return false;
    const size_t period = min_size(map->model->stripes.axes[X].period, 4 * (size_t)LONG_WAVE);
    for (size_t round = 0; round < (period >= LONG_WAVE ? period : SMOOTHING_ROUNDS); round++) {
        if (!parallel_for(ctx, NO_PROGRESS, rows, smooth_row, &job))
            return false;
        job = (Polishing){map, usual, job.to, job.from};
    }
    for (size_t j = 0; j < pixels; j++)
        map->lobes[j].at[X] = job.from[j].x, map->lobes[j].at[Y] = job.from[j].y;
    return true;
}

/* How far a line of pixels wanders on the projector, over how far it gets. 0 if that is unclear. */
static float wandering(const LobeMap *map, size_t first, size_t stride, size_t steps) {
    static const float LEAST_WAY = 5;
    float way = 0;
    const DirectLobe *start = map->lobes + first, *end = start;
    for (size_t k = 0; k < steps; k++, end += stride) {
        if (end->direct == 0 || end[stride].direct == 0)
            return 0;
        way += hypotf(end[stride].at[X] - end->at[X], end[stride].at[Y] - end->at[Y]);
    }
    return way > LEAST_WAY
               ? way / max_f(hypotf(end->at[X] - start->at[X], end->at[Y] - start->at[Y]), 1)
               : 0;
}

bool runs_evenly(const LobeMap *map) {
    enum { STEPS = 16, FEWEST_LINES = 24 };
    static const float MOST_WANDERING = 1.4f;
    const SampleGrid *samples = &map->session->samples;
    const size_t width = map->size.width;
    size_t lit = 0, located = 0, lines = 0, even = 0;
    for (size_t k = 0; k < sample_count(samples); k++) {
        const size_t j = samples->pixels[k];
        if (!is_well_lit(samples, k))
            continue;
        lit++, located += map->lobes[j].direct > 0;
        const float ratios[2] = {
            j % width + STEPS < width ? wandering(map, j, 1, STEPS) : 0,
            j / width + STEPS < map->size.height ? wandering(map, j, width, STEPS) : 0};
        for (int a = X; a <= Y; a++)
            lines += ratios[a] > 0, even += ratios[a] > 0 && ratios[a] < MOST_WANDERING;
    }
    return 5 * located >= lit && (lines < FEWEST_LINES || 2 * even > lines);
}
