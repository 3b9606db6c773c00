#include "acquire/decode/rig_fit.h"

#include "image/compare.h"

enum { MOST_WITNESSES = 1500, FEWEST_WITNESSES = 60, ROUNDS = 2, STEPS = 4 };

/* Gains, a gamma or a curve are believed if they leave at most this share of the misfit. A false
 * curve would brighten or darken the shadows, so it needs the most evidence. */
static const float WORTH_GAINS = 0.97f, WORTH_GAMMA = 0.85f, WORTH_TONE = 0.6f;

/* Bounced light would pass for the gain of a slide that is coarser than this. */
static const float FINE = 0.06f;

/* Witnesses are dimmer than the well-lit pixels, because a curve bends most in the shadows. */
static const float LEAST_FLOOD = 0.04f;

void sampled_signal(const SampleGrid *samples, const LobeModel *model, size_t sample,
                    Signal *signal) {
    for (size_t k = 0; k < model->stripes.count; k++)
        signal->light[k] =
            brightness(sampled_light(samples, model->stripes.frames[k], sample)) / samples->white;
    signal->flood = brightness(samples->flood[sample]) / samples->white;
    weigh_signal(model, brightness(samples->black[sample]) / samples->white, signal);
}

static bool may_witness(const SampleGrid *samples, size_t k) {
    return !samples->saturated[k] && brightness(samples->flood[k]) > LEAST_FLOOD * samples->white;
}

static bool find_witnesses(Context *ctx, const SampleGrid *samples, LobeModel *model,
                           Witnesses *witnesses) {
    const Axis *axes = model->stripes.axes;
    SCOPED_MEMORY float *scores = allocate(ctx, axes[X].extent + axes[Y].extent, sizeof(float));
    size_t lit = 0;
    for (size_t k = 0; k < sample_count(samples); k++)
        lit += may_witness(samples, k);
    lobe_model_aim(model);
    witnesses->count = 0;
    for (size_t k = 0, seen = 0; scores && k < sample_count(samples); k++) {
        if (!may_witness(samples, k) || seen++ % (lit / MOST_WITNESSES + 1) != 0)
            continue;
        Signal signal;
        sampled_signal(samples, model, k, &signal);
        const DirectLobe lobe = search_lobe(model, &signal, scores);
        if (lobe.direct > 0.25f * signal.flood &&
            !LIST_PUSH(ctx, witnesses, (Witness){(uint32_t)k, lobe}))
            return false;
    }
    return scores != NULL;
}

/* Returns their median misfit. */
static float refit(const SampleGrid *samples, const LobeModel *model, Witnesses *witnesses) {
    float misfits[MOST_WITNESSES + 1];
    for (size_t w = 0; w < witnesses->count; w++) {
        Witness *witness = &witnesses->items[w];
        Signal signal;
        sampled_signal(samples, model, witness->sample, &signal);
        ignore_rough(model, &signal);
        const LobePrior prior = usual_prior(model, &signal);
        witness->lobe.direct = max_f(witness->lobe.direct, 0.25f * signal.flood);
        refine_lobe(model, &signal, &prior, &witness->lobe);
        misfits[w] = witness->lobe.misfit;
    }
    return percentile(misfits, witnesses->count, 0.5);
}

/* The slack is what makes the median witness fit as well as noise would let it. */
static void learn_the_usual(const SampleGrid *samples, Witnesses *witnesses, LobeModel *model) {
    enum { SLACK_STEPS = 6 };
    static const float LEAST_SLACK = 0.002f, MOST_SLACK = 0.08f, LEAST_BOUNCED = 0.02f;
    float values[MOST_WITNESSES + 1];
    float trusted = 0;
    for (size_t k = 0; k < model->stripes.count; k++)
        trusted += !model->stripes.is_rough[k];
    const float freedom = max_f(trusted - 5, 1);
    for (int step = 0; step < SLACK_STEPS && witnesses->count > 0; step++) {
        const float excess = refit(samples, model, witnesses) / freedom;
        model->slack = clamp_f(model->slack * powf(max_f(excess, 0.01f), excess < 1 ? 1 : 0.6f),
                               LEAST_SLACK, MOST_SLACK);
        for (int a = X; a <= Y; a++) {
            for (size_t w = 0; w < witnesses->count; w++)
                values[w] = witnesses->items[w].lobe.spread[a];
            model->spread[a] = percentile(values, witnesses->count, 0.5);
        }
        for (size_t w = 0; w < witnesses->count; w++)
            values[w] = 1 - witnesses->items[w].lobe.direct * samples->white /
                                brightness(samples->flood[witnesses->items[w].sample]);
        model->bounced = clamp_f(percentile(values, witnesses->count, 0.6), LEAST_BOUNCED, 0.5f);
    }
}

/* One account of the rig. */
typedef struct {
    float gains[2 * MOST_STRIPES], gamma, misfit;
    Tone tone;
} Account;

static Account account_of(const SampleGrid *samples, const LobeModel *model, float misfit) {
    Account account = {.gamma = model->stripes.gamma, .misfit = misfit, .tone = samples->tone};
    for (size_t k = 0; k < model->stripes.count; k++)
        account.gains[k] = samples->frames.items[model->stripes.frames[k]].gain;
    return account;
}

static bool adopt(Context *ctx, const Account *account, SampleGrid *samples, LobeModel *model) {
    samples->tone = account->tone;
    for (size_t k = 0; k < model->stripes.count; k++)
        samples->frames.items[model->stripes.frames[k]].gain = account->gains[k];
    if (account->gamma != model->stripes.gamma)
        stripes_set_gamma(&model->stripes, account->gamma);
    return update_flats(ctx, samples);
}

static bool try_account(Context *ctx, const Freedom *freedom, Witnesses *witnesses,
                        SampleGrid *samples, LobeModel *model, Account *account) {
    float misfit = refit(samples, model, witnesses);
    for (int step = 0; step < STEPS; step++) {
        if (freedom->tone)
            open_tone(samples);
        if (!step_rig(ctx, witnesses, freedom, samples, model))
            return false;
        if (freedom->tone)
            close_tone(samples);
        if (!update_flats(ctx, samples))
            return false;
        misfit = refit(samples, model, witnesses);
    }
    *account = account_of(samples, model, misfit);
    return true;
}

/* Tries each account from the plainest on, and keeps one only if it is clearly better. */
static bool choose_account(Context *ctx, const Account *plain, Witnesses *witnesses,
                           SampleGrid *samples, LobeModel *model) {
    enum { WITH_GAINS = 1, WITH_GAMMA = 2, WITH_TONE = 4 };
    static const int ACCOUNTS[] = {WITH_GAINS, WITH_GAINS | WITH_GAMMA, WITH_GAINS | WITH_TONE,
                                   WITH_GAINS | WITH_GAMMA | WITH_TONE};
    const Stripes *stripes = &model->stripes;
    Freedom freedom = {0};
    bool has_gains = false;
    for (size_t k = 0; k < stripes->count; k++)
        has_gains |= freedom.gains[k] = stripes->coarseness[k] < FINE && !stripes->is_rough[k] &&
                                        !is_paired(samples, stripes->frames[k]);
    if (!adopt(ctx, plain, samples, model))
        return false;
    Account best = account_of(samples, model, refit(samples, model, witnesses)), other;
    for (size_t k = 0; k < (stripes->has_greys ? COUNT_OF(ACCOUNTS) : has_gains); k++) {
        freedom.gamma = ACCOUNTS[k] & WITH_GAMMA, freedom.tone = ACCOUNTS[k] & WITH_TONE;
        if (!adopt(ctx, plain, samples, model) ||
            !try_account(ctx, &freedom, witnesses, samples, model, &other))
            return false;
        const float worth = freedom.tone ? WORTH_TONE : freedom.gamma ? WORTH_GAMMA : WORTH_GAINS;
        best = other.misfit < worth * best.misfit ? other : best;
    }
    return adopt(ctx, &best, samples, model);
}

/* The gains were found against the white frames, which flicker like the rest. */
static void centre_gains(const Stripes *stripes, const Account *plain, SampleGrid *samples) {
    Exposure *frames = samples->frames.items;
    float sum = 0, squares = 0, count = 0;
    for (size_t k = 0; k < stripes->count; k++) {
        const float gain = frames[stripes->frames[k]].gain;
        if (gain != plain->gains[k])
            sum += logf(gain), squares += square(logf(gain)), count++;
    }
    const float spread = count > 1 ? safe_sqrt((squares - sum * sum / count) / (count - 1)) : 0;
    if (spread < 2 * STEADY)
        return;
    samples->flicker = max_f(spread, samples->flicker);
    const float scale = expf(-sum / (count + 2));
    for (size_t k = 0; k < stripes->count; k++)
        frames[stripes->frames[k]].gain *= scale;
    for (size_t frame = 0; frame < samples->frames.count; frame++)
        frames[frame].gain *= frames[frame].coverage == 1 ? scale : 1;
}

static void take_noise(const Session *session, LobeModel *model) {
    const Noise noise = measure_noise(&session->samples);
    const float white = session->samples.white;
    model->noise =
        (Noise){noise.base / square(white), noise.slope / white, noise.least / square(white)};
}

bool fit_rig(Context *ctx, Session *session, size_t frames, LobeModel *model) {
    SampleGrid *samples = &session->samples;
    *model = (LobeModel){.knows_flood = !session->plan->given.lacks_flats,
                         .spread = {0.6f, 0.6f},
                         .bounced = 0.2f,
                         .slack = 0.03f};
    SCOPED(witnesses_free) Witnesses witnesses = {0};
    if (!stripes_new(ctx, session->plan, frames, &model->stripes))
        return false;
    const Account plain = account_of(samples, model, 0);
    for (int round = 0; round <= ROUNDS; round++) {
        take_noise(session, model);
        if (!find_witnesses(ctx, samples, model, &witnesses))
            return false;
        learn_the_usual(samples, &witnesses, model);
        if (round < ROUNDS && witnesses.count >= FEWEST_WITNESSES &&
            !choose_account(ctx, &plain, &witnesses, samples, model))
            return false;
    }
    centre_gains(&model->stripes, &plain, samples);
    lobe_model_aim(model);
    const bool has_changed = samples->tone.strength != plain.tone.strength || samples->flicker > 0;
    return !has_changed || (update_flats(ctx, samples) && session_update_flats(ctx, session));
}
