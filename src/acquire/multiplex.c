#include "acquire/multiplex.h"

#include "acquire/estimate.h"
#include "acquire/s_matrix.h"
#include "base/cholesky.h"
#include "base/parallel.h"

enum { ROUNDS = 3, FEWEST_PIXELS = 64, BAND = 64 };

/* A source is strong in a pixel if it gives this share of the flood, above the pixel's floor. */
static const float STRONG_INTERLEAVED = 0.006f, STRONG = 0.04f;

typedef struct {
    Survey *survey;
    Multiplex *multiplex;
    bool is_interleaved;
    Rgb *light;            /* [source][pixel] */
    Rgb *bounced;          /* What the strong sources leave of the flood. */
    float *weak;           /* How many sources that is from. */
    LIST(uint32_t) strong; /* Places in `light`. */
    Estimate *gains, *rooms;
} Steadying;

static void steadying_free(Steadying *s) {
    free(s->light);
    free(s->bounced);
    free(s->weak);
    free(s->strong.items);
    free(s->gains);
}

static bool decode_band(Context *ctx, void *job, size_t band) {
    const Steadying *s = job;
    const Multiplex *m = s->multiplex;
    const size_t pixels = survey_count(s->survey), first = band * BAND,
                 count = min_size(BAND, pixels - first);
    SCOPED_MEMORY Rgb *frames = allocate(ctx, (m->order + m->sources) * count, sizeof(Rgb));
    if (!frames)
        return false;
    Rgb *light = frames + m->order * count;
    for (size_t slide = 0; slide < m->order; slide++)
        for (size_t k = 0; k < count; k++)
            frames[slide * count + k] = survey_light(s->survey, m->first_frame + slide, first + k);
    s_decode(m->rows, m->order, m->sources, (const float *)frames, 4 * count, (float *)light);
    for (size_t source = 0; source < m->sources; source++)
        memcpy(s->light + source * pixels + first, light + source * count, count * sizeof(Rgb));
    return true;
}

static bool is_strong(const Steadying *s, size_t source, size_t k) {
    const Survey *survey = s->survey;
    const float flood = max_f(brightness(survey->flood[k]), 0.2f * survey->white);
    return brightness(s->light[source * survey_count(survey) + k]) >
           (s->is_interleaved ? STRONG_INTERLEAVED : STRONG) * flood;
}

static bool find_strong(Context *ctx, Steadying *s) {
    const size_t pixels = survey_count(s->survey);
    if (!parallel_for(ctx, NO_PROGRESS, divide_up(pixels, BAND), decode_band, s))
        return false;
    s->strong.count = 0;
    memset(s->bounced, 0, pixels * sizeof(Rgb));
    memset(s->weak, 0, pixels * sizeof(float));
    for (size_t source = 0; source < s->multiplex->sources; source++)
        for (size_t k = 0; k < pixels; k++) {
            if (!is_strong(s, source, k))
                s->bounced[k] += s->light[source * pixels + k], s->weak[k]++;
            else if (!LIST_PUSH(ctx, &s->strong, (uint32_t)(source * pixels + k)))
                return false;
        }
    return true;
}

/* The frame, less its strong sources' light, holds a multiple of that light if its gain is off. */
static bool fit_frame(Context *ctx, void *job, size_t slide) {
    const Steadying *s = job;
    const Survey *survey = s->survey;
    const Multiplex *m = s->multiplex;
    const uint32_t pixels = (uint32_t)survey_count(survey);
    SCOPED_MEMORY Rgb *predicted = survey_pictures(ctx, survey, 2);
    if (!predicted)
        return false;
    Rgb *rest = predicted + pixels;
    for (const uint32_t *place = s->strong.items; place < s->strong.items + s->strong.count;
         place++) {
        const size_t column = *place / pixels;
        predicted[*place % pixels] += (float)m->rows[slide + column] * s->light[*place];
    }
    const Exposure *exposure = &survey->frames.items[m->first_frame + slide];
    for (size_t k = 0; k < pixels; k++) {
        predicted[k] += exposure->coverage * s->bounced[k];
        rest[k] = survey_light(survey, m->first_frame + slide, k) - predicted[k];
    }
    Coefficients fit;
    if (!fit_patches(
            ctx, survey,
            &(PatchFit){rest, {predicted, survey->black}, {1, has_room_light(survey)}, s->bounced},
            &fit))
        return false;
    s->gains[slide] = (Estimate){fit.value[0], fit.variance[0]};
    s->rooms[slide] = (Estimate){fit.value[1], fit.variance[1]};
    return true;
}

/* What flicker is left puts a little of the flood and of the black frame into each source. Bounced
 * light looks much like those, but within a patch it follows the bounced light of all the sources.
 */
static bool fit_leak(Context *ctx, void *job, size_t source) {
    const Steadying *s = job;
    const Survey *survey = s->survey;
    SCOPED_MEMORY uint8_t *skipped = allocate(ctx, survey_count(survey), 1);
    for (size_t k = 0; skipped && k < survey_count(survey); k++)
        skipped[k] = is_strong(s, source, k);
    const float scale = 1 / sqrtf((float)s->multiplex->order);
    return skipped && fit_patches(ctx, survey,
                                  &(PatchFit){s->light + source * survey_count(survey),
                                              {survey->flood, survey->black},
                                              {0.1f * scale * survey->flicker,
                                               2 * scale * survey->room_flicker},
                                              s->bounced,
                                              skipped},
                                  &s->multiplex->leaks[source]);
}

/* Interleaved sources bounce the same light, so a pixel's weak ones should all be equal. */
static bool fit_interleaved_leak(Context *ctx, void *job, size_t source) {
    (void)ctx;
    const Steadying *s = job;
    const Survey *survey = s->survey;
    const size_t pixels = survey_count(survey);
    double A[4] = {0}, x[2] = {0};
    for (size_t k = 0; k < pixels; k++) {
        if (survey->saturated[k] || is_strong(s, source, k))
            continue;
        const Rgb excess = s->light[source * pixels + k] - s->bounced[k] / s->weak[k];
        for (int c = 0; c < 3; c++)
            add_equation(
                A, x, 2,
                (double[]){survey->flood[k][c], survey->black[k][c] * (survey->room_flicker > 0)},
                excess[c], 1);
    }
    cholesky_factor(A, 2);
    cholesky_solve(A, 2, x);
    s->multiplex->leaks[source] = (Coefficients){{(float)x[0], (float)x[1]}};
    return true;
}

/* They sum to nothing, since the sources still add up to the flood. */
static bool find_leaks(Context *ctx, Steadying *s) {
    const Multiplex *m = s->multiplex;
    if (!find_strong(ctx, s) ||
        !parallel_for(ctx, NO_PROGRESS, m->sources,
                      s->is_interleaved ? fit_interleaved_leak : fit_leak, s))
        return false;
    for (int part = 0; part < 2; part++) {
        double mean = 0;
        for (size_t source = 0; source < m->sources; source++)
            mean += m->leaks[source].value[part] / (double)m->sources;
        for (size_t source = 0; source < m->sources; source++)
            m->leaks[source].value[part] -= (float)mean;
    }
    return true;
}

/* Returns the spread that was found. The corrections are left in the estimates. */
static float settle(Estimate *estimates, size_t count, float known, bool is_exact, float *scratch) {
    float centre;
    const float found = true_spread(estimates, count, scratch, &centre),
                spread = max_f(known, is_exact && found > STEADY ? found : 0);
    double mean = 0;
    for (size_t k = 0; k < count; k++)
        mean += (estimates[k].value = shrunk(estimates[k], centre, spread)) / (double)count;
    for (size_t k = 0; k < count; k++)
        estimates[k].value -= (float)mean;
    return spread;
}

static bool steady(Context *ctx, Steadying *s) {
    Survey *survey = s->survey;
    const Multiplex *m = s->multiplex;
    SCOPED_MEMORY float *scratch = allocate(ctx, m->order, sizeof(float));
    const bool flickers = survey->flicker > 0 || survey->room_flicker > 0;
    for (int round = 0; scratch && flickers && round < ROUNDS; round++) {
        if (!find_strong(ctx, s) || !parallel_for(ctx, NO_PROGRESS, m->order, fit_frame, s))
            return false;
        survey->flicker = settle(s->gains, m->order, survey->flicker, s->is_interleaved, scratch);
        survey->room_flicker =
            settle(s->rooms, m->order, survey->room_flicker, s->is_interleaved, scratch);
        for (size_t slide = 0; slide < m->order; slide++) {
            Exposure *exposure = &survey->frames.items[m->first_frame + slide];
            exposure->room += s->rooms[slide].value * exposure->gain;
            exposure->gain *= clamp_f(1 + s->gains[slide].value, 0.5f, 2);
        }
    }
    return scratch && (!(flickers || s->is_interleaved) || find_leaks(ctx, s));
}

bool multiplex_new(Context *ctx, Session *session, size_t first_frame, uint32_t sources,
                   bool is_interleaved, Multiplex *multiplex) {
    Survey *survey = &session->survey;
    const uint32_t order = s_order(sources);
    *multiplex = (Multiplex){first_frame, sources, order, s_rows(ctx, order),
                             allocate(ctx, sources, sizeof(Coefficients))};
    SCOPED(steadying_free)
    Steadying s = {survey,
                   multiplex,
                   is_interleaved,
                   survey_pictures(ctx, survey, sources),
                   survey_pictures(ctx, survey, 1),
                   allocate(ctx, survey_count(survey), sizeof(float)),
                   .gains = allocate(ctx, order, sizeof(Estimate[2]))};
    if (!multiplex->rows || !multiplex->leaks || !s.light || !s.bounced || !s.weak || !s.gains)
        return false;
    s.rooms = s.gains + order;
    return survey_count(survey) < FEWEST_PIXELS || steady(ctx, &s);
}

void multiplex_free(Multiplex *multiplex) {
    free(multiplex->rows);
    free(multiplex->leaks);
}

float *multiplex_read(Context *ctx, const Session *session, const Multiplex *m, size_t first,
                      size_t count) {
    const size_t length = 3 * count;
    SCOPED_MEMORY float *frames = allocate_lines(ctx, m->order * length * sizeof(float));
    SCOPED_MEMORY float *light = allocate_lines(ctx, m->sources * length * sizeof(float));
    if (!frames || !light)
        return NULL;
    for (size_t slide = 0; slide < m->order; slide++)
        if (!session_read(ctx, session, m->first_frame + slide, first, count,
                          frames + slide * length))
            return NULL;
    s_decode(m->rows, m->order, m->sources, frames, length, light);
    const float *flood = session->flood->pixels + 3 * first,
                *black = session->black->pixels + 3 * first;
    for (size_t source = 0; source < m->sources; source++) {
        const float *leak = m->leaks[source].value;
        for (size_t k = 0; (leak[0] != 0 || leak[1] != 0) && k < length; k++)
            light[source * length + k] -= leak[0] * flood[k] + leak[1] * black[k];
    }
    return TAKE(light);
}
