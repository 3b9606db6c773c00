#include "acquire/decode/lobe_map.h"

#include "base/jobs/parallel.h"

enum { BAND = 16, MENDING_ROUNDS = 3, FURTHEST_LENDER = 4, MOST_CANDIDATES = 9 };

/* In camera pixels' widths on the projector, if both cover the same field. */
static const float WIDEST_STEP = 9;

/* A second lobe, or a place that no neighbour suggests, must take this much off the misfit. */
static const float WORTH_A_LOBE = 10;

static const int AROUND[8][2] = {{-1, 0}, {1, 0},   {0, -1}, {0, 1},
                                 {1, 1},  {-1, -1}, {1, -1}, {-1, 1}};

void lobe_map_free(LobeMap *map) {
    free(map->light);
    free(map->lobes);
    free(map->seconds);
    free(map->states);
    free(map->is_vouched_for);
}

void read_signal(const LobeMap *map, size_t pixel, Signal *signal) {
    const Session *session = map->session;
    const size_t count = map->model->stripes.count;
    for (size_t k = 0; k < count; k++)
        signal->light[k] = half_to_float(map->light[pixel * count + k]);
    signal->flood = brightness_at(session->flood, pixel) / session->white;
    weigh_signal(map->model, brightness_at(session->black, pixel) / session->white, signal);
}

static bool read_band(Context *ctx, const LobeMap *map, size_t first, size_t pixels) {
    const Stripes *stripes = &map->model->stripes;
    const float gain = 1 / (3 * map->session->white);
    SCOPED_MEMORY float *rgb = allocate_lines(ctx, pixels * sizeof(float[3]));
    for (size_t k = 0; k < stripes->count; k++) {
        if (!rgb || !session_read(ctx, map->session, stripes->frames[k], first, pixels, rgb))
            return false;
        for (size_t j = 0; j < pixels; j++)
            map->light[(first + j) * stripes->count + k] =
                float_to_half(gain * (rgb[3 * j] + rgb[3 * j + 1] + rgb[3 * j + 2]));
    }
    return true;
}

static bool fits(const LobeMap *map, const DirectLobe *lobe) {
    return lobe->direct > 0 && lobe->misfit < likely_misfit(map->model);
}

/* Most pixels carry on from those before them, which saves a search. */
static DirectLobe scan_pixel(const LobeMap *map, size_t x, size_t y, const Signal *signal,
                             float *scores) {
    const DirectLobe *left = map->lobes + y * map->size.width + x - (x > 0);
    DirectLobe lobe = *left;
    if (x > 0 && fits(map, left)) {
        const DirectLobe *before = lobe_beside(map, x, y, -2, 0, left);
        for (int a = X; before && a <= Y; a++)
            lobe.at[a] = clamp_f(2 * left->at[a] - before->at[a], 0,
                                 (float)map->model->stripes.axes[a].extent - 1);
        lobe.direct *= max_f(signal->flood, 0) * map->session->white /
                       max_f(brightness_at(map->session->flood, y * map->size.width + x - 1),
                             lobe.direct * map->session->white);
        const LobePrior prior = usual_prior(map->model, signal);
        refine_lobe(map->model, signal, &prior, &lobe);

        /* Bounced light could excuse a wrong coarse stripe, and then the whole row would follow. */
        if (fits(map, &lobe) && contradiction(map->model, signal, &lobe, true) < 0.1f)
            return lobe;
    }
    const DirectLobe found = search_lobe(map->model, signal, scores);
    return x > 0 && fits(map, left) && lobe.direct > 0 && lobe.misfit < found.misfit + 1 ? lobe
                                                                                         : found;
}

static bool scan_band(Context *ctx, void *job, size_t band) {
    const LobeMap *map = job;
    const Axis *axes = map->model->stripes.axes;
    const size_t width = map->size.width, end = min_size((band + 1) * BAND, map->size.height);
    SCOPED_MEMORY float *scores = allocate(ctx, axes[X].extent + axes[Y].extent, sizeof(float));
    for (size_t y = band * BAND; y < end; y++) {
        if (!scores || !read_band(ctx, map, y * width, width))
            return false;
        for (size_t x = 0, j = y * width; x < width; x++, j++) {
            Signal signal;
            read_signal(map, j, &signal);
            if (!(signal.flood > 0) ||
                (map->model->stripes.count > 0 &&
                 plain_misfit(map->model, &signal) < likely_misfit(map->model) + WORTH_A_LOBE))
                continue;
            map->states[j] = UNSURE_PIXEL;
            map->lobes[j] = scan_pixel(map, x, y, &signal, scores);
        }
    }
    return true;
}

/* In eighths of the neighbours that it has. */
static size_t agreement(const LobeMap *map, size_t x, size_t y) {
    const DirectLobe *lobe = &map->lobes[y * map->size.width + x];
    size_t agreeing = 0, present = 0;
    for (size_t k = 0; k < COUNT_OF(AROUND) && lobe->direct > 0; k++) {
        present += x + (size_t)AROUND[k][X] < map->size.width &&
                   y + (size_t)AROUND[k][Y] < map->size.height;
        agreeing += lobe_beside(map, x, y, AROUND[k][X], AROUND[k][Y], lobe) != NULL;
    }
    return present > 0 ? COUNT_OF(AROUND) * agreeing / present
                       : COUNT_OF(AROUND) * (lobe->direct > 0);
}

static bool judge_row(Context *ctx, void *job, size_t y) {
    enum { TO_VOUCH = 2, TO_BE_SURE = 6 };
    (void)ctx;
    const LobeMap *map = job;
    for (size_t x = 0, j = y * map->size.width; x < map->size.width; x++, j++) {
        if (map->states[j] != UNSURE_PIXEL)
            continue;
        const size_t agreeing = agreement(map, x, y);
        map->is_vouched_for[j] = agreeing >= TO_VOUCH;
        if (agreeing >= TO_BE_SURE && fits(map, &map->lobes[j]) && map->seconds[j].direct == 0)
            map->states[j] = SURE_PIXEL;
    }
    return true;
}

/* The nearest sure lobe in one direction, carried most of the way to this pixel. */
static bool borrow_lobe(const LobeMap *map, size_t x, size_t y, const int direction[2],
                        DirectLobe *lobe) {
    static const float CARRIED = 0.7f;
    const ptrdiff_t stride = direction[Y] * (ptrdiff_t)map->size.width + direction[X];
    for (int steps = 1; steps <= FURTHEST_LENDER; steps++) {
        const size_t u = x + (size_t)(steps * direction[X]), v = y + (size_t)(steps * direction[Y]),
                     j = v * map->size.width + u;
        if (u >= map->size.width || v >= map->size.height)
            return false;
        if (map->states[j] != SURE_PIXEL)
            continue;
        *lobe = map->lobes[j];
        const bool has_next = u + (size_t)direction[X] < map->size.width &&
                              v + (size_t)direction[Y] < map->size.height &&
                              map->states[j + (size_t)stride] == SURE_PIXEL;
        const DirectLobe *next =
            has_next ? lobe_beside(map, u, v, direction[X], direction[Y], lobe) : NULL;
        for (int a = X; next && a <= Y; a++)
            lobe->at[a] =
                clamp_f(lobe->at[a] + CARRIED * (float)steps * (lobe->at[a] - next->at[a]), 0,
                        (float)map->model->stripes.axes[a].extent - 1);
        return true;
    }
    return false;
}

static float distance_between(const DirectLobe *a, const DirectLobe *b) {
    return max_f(fabsf(a->at[X] - b->at[X]), fabsf(a->at[Y] - b->at[Y]));
}

static size_t gather_candidates(const LobeMap *map, size_t x, size_t y, DirectLobe *candidates) {
    size_t count = 0;
    for (size_t k = 0; k < COUNT_OF(AROUND); k++) {
        bool is_new = borrow_lobe(map, x, y, AROUND[k], &candidates[count]);
        for (size_t other = 0; is_new && other < count; other++)
            is_new = distance_between(&candidates[other], &candidates[count]) > 1;
        count += is_new;
    }
    return count;
}

static void find_pair(const LobeMap *map, const Signal *signal, const DirectLobe *candidates,
                      size_t count, DirectLobe best[2]) {
    best[0].misfit = INFINITY;
    for (size_t first = 0; first < count; first++)
        for (size_t second = 0; second < first; second++) {
            DirectLobe pair[2] = {candidates[first], candidates[second]};
            if (distance_between(&pair[0], &pair[1]) < 2)
                continue;
            weigh_pair(map->model, signal, pair);
            if (pair[0].misfit < best[0].misfit && pair[0].direct > 0 && pair[1].direct > 0)
                best[0] = pair[0], best[1] = pair[1];
        }
    if (best[0].misfit < INFINITY)
        refine_pair(map->model, signal, best);
}

/* It reads only sure pixels, and writes only this one. */
static void mend_pixel(const LobeMap *map, size_t x, size_t y) {
    const size_t j = y * map->size.width + x;
    DirectLobe candidates[MOST_CANDIDATES], best = {.misfit = INFINITY}, pair[2] = {0};
    size_t count = gather_candidates(map, x, y, candidates);
    Signal signal;
    read_signal(map, j, &signal);
    const LobePrior prior = usual_prior(map->model, &signal);
    for (size_t k = 0; k < count; k++) {
        DirectLobe lobe = candidates[k];
        lobe.direct = 0.7f * signal.flood;
        refine_lobe(map->model, &signal, &prior, &lobe);
        best = lobe.direct > 0 && lobe.misfit < best.misfit ? lobe : best;
    }
    if (map->is_vouched_for[j] && map->seconds[j].direct == 0) {
        candidates[count++] = map->lobes[j];
        best = map->lobes[j].misfit + 2 * WORTH_A_LOBE < best.misfit ? map->lobes[j] : best;
    }
    map->lobes[j] = best, map->seconds[j].direct = 0;
    if (fits(map, &best))
        return;
    find_pair(map, &signal, candidates, count, pair);
    if (pair[0].misfit + WORTH_A_LOBE < 0.7f * best.misfit) {
        const size_t brighter = pair[1].direct > pair[0].direct;
        map->lobes[j] = pair[brighter], map->seconds[j] = pair[1 - brighter];
    }
}

static bool mend_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const LobeMap *map = job;
    for (size_t x = 0; x < map->size.width; x++)
        if (map->states[y * map->size.width + x] == UNSURE_PIXEL)
            mend_pixel(map, x, y);
    return true;
}

/* A lobe this much blunter than the usual one is bounced light. */
static bool is_blunt(const LobeModel *model, const DirectLobe *lobe) {
    return min_f(lobe->spread[X] - 6 * model->spread[X], lobe->spread[Y] - 6 * model->spread[Y]) >
           10;
}

static bool drop_false_lobes(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const LobeMap *map = job;
    for (size_t j = y * map->size.width; j < (y + 1) * map->size.width; j++) {
        DirectLobe *lobe = &map->lobes[j];
        bool is_false = lobe->direct > 0 && is_blunt(map->model, lobe);
        if (map->states[j] == UNSURE_PIXEL && lobe->direct > 0 && map->seconds[j].direct == 0) {
            Signal signal;
            read_signal(map, j, &signal);
            if (lobe->direct > 0.5f * signal.flood && !fits(map, lobe) &&
                contradiction(map->model, &signal, lobe, false) > 0.3f)
                map->states[j] = STRAY_PIXEL, is_false = true;
            is_false |= lobe->misfit > 0.6f * plain_misfit(map->model, &signal);
        }
        if (is_false)
            lobe->direct = map->seconds[j].direct = 0;
        if (is_false && map->states[j] == SURE_PIXEL)
            map->states[j] = UNSURE_PIXEL;
    }
    return true;
}

bool find_lobe_map(Context *ctx, const Session *session, const LobeModel *model, LobeMap *map) {
    const Size size = session->camera;
    const size_t pixels = pixel_count(size);
    const float scale = sqrtf((float)pixel_count(session->projector) / (float)pixels);
    *map = (LobeMap){model,
                     session,
                     size,
                     WIDEST_STEP * max_f(scale, 1) + model->stripes.axes[X].run_lengths[0] +
                         model->stripes.axes[Y].run_lengths[0],
                     allocate(ctx, pixels * model->stripes.count + 1, sizeof(Half)),
                     allocate(ctx, pixels, sizeof(DirectLobe)),
                     allocate(ctx, pixels, sizeof(DirectLobe)),
                     allocate(ctx, pixels, 1),
                     allocate(ctx, pixels, 1)};
    if (!map->light || !map->lobes || !map->seconds || !map->states || !map->is_vouched_for ||
        !parallel_for(ctx, (Progress){"Finding T", 0, 0.4}, divide_up(size.height, BAND), scan_band,
                      map))
        return false;
    for (int round = 0; round < MENDING_ROUNDS; round++)
        if (!parallel_for(ctx, NO_PROGRESS, size.height, judge_row, map) ||
            !parallel_for(ctx, NO_PROGRESS, size.height, mend_row, map))
            return false;
    return parallel_for(ctx, NO_PROGRESS, size.height, judge_row, map) &&
           parallel_for(ctx, NO_PROGRESS, size.height, drop_false_lobes, map);
}
