#include "acquire/multiplex/multiplex.h"

#include "base/jobs/parallel.h"
#include "base/math/cholesky.h"

enum { ROUNDS = 3, FEWEST_PIXELS = 64, BAND = 64 };

/* A source is strong in a pixel if it gives this share of the flood, above the pixel's floor. */
static const float STRONG_INTERLEAVED = 0.006f, STRONG = 0.04f;

typedef struct {
    SampleGrid *samples;
    Multiplex *multiplex;
    bool is_interleaved;
    Rgb *light;            /* [source][pixel] */
    Rgb *bounced;          /* What the strong sources leave of the flood. */
    float *weak;           /* How many sources that is from. */
    LIST(uint32_t) strong; /* Places in `light`. */
    Estimate *gains, *ambient_gains;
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
    const size_t pixels = sample_count(s->samples), first = band * BAND,
                 count = min_size(BAND, pixels - first);
    SCOPED_MEMORY Rgb *frames = allocate(ctx, (m->order + m->sources) * count, sizeof(Rgb));
    if (!frames)
        return false;
    Rgb *light = frames + m->order * count;
    for (size_t slide = 0; slide < m->order; slide++)
        for (size_t k = 0; k < count; k++)
            frames[slide * count + k] =
                sampled_light(s->samples, m->first_frame + slide, first + k);
    if (!s_decode(ctx, m->rows, m->order, m->sources, (const float *)frames, 4 * count,
                  (float *)light))
        return false;
    for (size_t source = 0; source < m->sources; source++)
        memcpy(s->light + source * pixels + first, light + source * count, count * sizeof(Rgb));
    return true;
}

static bool is_strong(const Steadying *s, size_t source, size_t k) {
    const SampleGrid *samples = s->samples;
    const float flood = max_f(brightness(samples->flood[k]), WELL_LIT * samples->white);
    return brightness(s->light[source * sample_count(samples) + k]) >
           (s->is_interleaved ? STRONG_INTERLEAVED : STRONG) * flood;
}

static bool find_strong(Context *ctx, Steadying *s) {
    const size_t pixels = sample_count(s->samples);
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
    const SampleGrid *samples = s->samples;
    const Multiplex *m = s->multiplex;
    const uint32_t pixels = (uint32_t)sample_count(samples);
    SCOPED_MEMORY Rgb *predicted = sampled_pictures(ctx, samples, 2);
    if (!predicted)
        return false;
    Rgb *rest = predicted + pixels;
    for (const uint32_t *place = s->strong.items; place < s->strong.items + s->strong.count;
         place++) {
        const size_t column = *place / pixels;
        predicted[*place % pixels] += (float)m->rows[slide + column] * s->light[*place];
    }
    const Exposure *exposure = &samples->frames.items[m->first_frame + slide];
    for (size_t k = 0; k < pixels; k++) {
        predicted[k] += exposure->coverage * s->bounced[k];
        rest[k] = sampled_light(samples, m->first_frame + slide, k) - predicted[k];
    }
    PatchCoefficients fit;
    if (!fit_patches(
            ctx, samples,
            &(PatchFit){
                rest, {predicted, samples->black}, {1, has_room_light(samples)}, s->bounced},
            &fit))
        return false;
    s->gains[slide] = (Estimate){fit.value[0], fit.variance[0]};
    s->ambient_gains[slide] = (Estimate){fit.value[1], fit.variance[1]};
    return true;
}

/* What flicker is left puts a little of the flood and of the black frame into each source. Bounced
 * light looks much like those, but within a patch it follows the bounced light of all the sources.
 */
static bool fit_leak(Context *ctx, void *job, size_t source) {
    const Steadying *s = job;
    const SampleGrid *samples = s->samples;
    SCOPED_MEMORY uint8_t *skipped = allocate(ctx, sample_count(samples), 1);
    for (size_t k = 0; skipped && k < sample_count(samples); k++)
        skipped[k] = is_strong(s, source, k);
    const float scale = 1 / sqrtf((float)s->multiplex->order);
    return skipped && fit_patches(ctx, samples,
                                  &(PatchFit){s->light + source * sample_count(samples),
                                              {samples->flood, samples->black},
                                              {0.1f * scale * samples->flicker,
                                               2 * scale * samples->ambient_flicker},
                                              s->bounced,
                                              skipped},
                                  &s->multiplex->leaks[source]);
}

/* Interleaved sources bounce the same light, so a pixel's weak ones should all be equal. */
static bool fit_interleaved_leak(Context *ctx, void *job, size_t source) {
    (void)ctx;
    const Steadying *s = job;
    const SampleGrid *samples = s->samples;
    const size_t pixels = sample_count(samples);
    double A[4] = {0}, x[2] = {0};
    for (size_t k = 0; k < pixels; k++) {
        if (samples->saturated[k] || is_strong(s, source, k))
            continue;
        const Rgb excess = s->light[source * pixels + k] - s->bounced[k] / s->weak[k];
        for (int c = 0; c < 3; c++)
            add_equation(A, x, 2,
                         (double[]){samples->flood[k][c],
                                    samples->black[k][c] * (samples->ambient_flicker > 0)},
                         excess[c], 1);
    }
    cholesky_factor(A, 2);
    cholesky_solve(A, 2, x);
    s->multiplex->leaks[source] = (PatchCoefficients){{(float)x[0], (float)x[1]}};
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
    SampleGrid *samples = s->samples;
    const Multiplex *m = s->multiplex;
    SCOPED_MEMORY float *scratch = allocate(ctx, m->order, sizeof(float));
    const bool flickers = samples->flicker > 0 || samples->ambient_flicker > 0;
    for (int round = 0; scratch && flickers && round < ROUNDS; round++) {
        if (!find_strong(ctx, s) || !parallel_for(ctx, NO_PROGRESS, m->order, fit_frame, s))
            return false;
        samples->flicker = settle(s->gains, m->order, samples->flicker, s->is_interleaved, scratch);
        samples->ambient_flicker = settle(s->ambient_gains, m->order, samples->ambient_flicker,
                                          s->is_interleaved, scratch);
        for (size_t slide = 0; slide < m->order; slide++) {
            Exposure *exposure = &samples->frames.items[m->first_frame + slide];
            exposure->ambient_gain += s->ambient_gains[slide].value * exposure->gain;
            exposure->gain *= clamp_f(1 + s->gains[slide].value, 0.5f, 2);
        }
    }
    return scratch && (!(flickers || s->is_interleaved) || find_leaks(ctx, s));
}

bool multiplex_new(Context *ctx, Session *session, size_t first_frame, uint32_t sources,
                   bool is_interleaved, Multiplex *multiplex) {
    SampleGrid *samples = &session->samples;
    const uint32_t order = s_order(sources);
    *multiplex = (Multiplex){first_frame, sources, order, s_rows(ctx, order),
                             allocate(ctx, sources, sizeof(PatchCoefficients))};
    SCOPED(steadying_free)
    Steadying s = {samples,
                   multiplex,
                   is_interleaved,
                   sampled_pictures(ctx, samples, sources),
                   sampled_pictures(ctx, samples, 1),
                   allocate(ctx, sample_count(samples), sizeof(float)),
                   .gains = allocate(ctx, order, sizeof(Estimate[2]))};
    if (!multiplex->rows || !multiplex->leaks || !s.light || !s.bounced || !s.weak || !s.gains)
        return false;
    s.ambient_gains = s.gains + order;
    return sample_count(samples) < FEWEST_PIXELS || steady(ctx, &s);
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
    if (!s_decode(ctx, m->rows, m->order, m->sources, frames, length, light))
        return NULL;
    const float *flood = session->flood->pixels + 3 * first,
                *black = session->black->pixels + 3 * first;
    for (size_t source = 0; source < m->sources; source++) {
        const float *leak = m->leaks[source].value;
        for (size_t k = 0; (leak[0] != 0 || leak[1] != 0) && k < length; k++)
            light[source * length + k] -= leak[0] * flood[k] + leak[1] * black[k];
    }
    return TAKE(light);
}
