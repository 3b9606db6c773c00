/* One camera pixel's direct light, from its light under the stripes.
 *
 * Under slide k the pixel reads y = F m + A s, where F is its flood, m the slide's mean, A the
 * direct part of F, and s what trace_lobe() gives. Bounced light follows coarse slides too, in ways
 * that cannot be known here, so those count for less. All light is a share of white. */
#pragma once

#include "acquire/calibrate/calibrate.h"
#include "acquire/decode/stripes.h"

typedef struct {
    float at[2], spread[2];
    float direct;   /* A. It is 0 if there is no lobe. */
    float doubt[2]; /* The variance of `at`. */
    float misfit;   /* Chi squared. */
} DirectLobe;

/* What is known of the whole capture. Declare it SCOPED(lobe_model_free). */
typedef struct {
    Stripes stripes;
    Noise noise;
    bool knows_flood;  /* A black and a white slide were shown. */
    float spread[2];   /* Of the usual lobe. */
    float bounced;     /* The usual share of a pixel's flood. */
    float slack;       /* How far the usual pixel is from its lobe beyond noise, over its flood. */
    float fine;        /* Stripes up to this coarseness are fine. */
    float fine_energy; /* The usual lobe's sum of s^2 over the fine stripes. */
} LobeModel;

static inline void lobe_model_free(LobeModel *model) { stripes_free(&model->stripes); }

/* Has the search look for the usual lobe. */
void lobe_model_aim(LobeModel *model);

typedef struct {
    float light[2 * MOST_STRIPES], weights[2 * MOST_STRIPES];
    float flood, flood_weight;
} Signal;

/* Completes a signal whose light and flood are set. */
void weigh_signal(const LobeModel *model, float black, Signal *signal);

/* A rough slide counts for less where its light changes by `slope` from one place to the next. */
static inline float slide_weight(const LobeModel *model, const Signal *signal, size_t slide,
                                 float slope) {
    const float weight = signal->weights[slide];
    return model->stripes.is_rough[slide] && slope != 0 ? weight / (1 + weight * square(2 * slope))
                                                        : weight;
}

/* For a lobe that is on the right crest already. */
static inline void ignore_rough(const LobeModel *model, Signal *signal) {
    for (size_t k = 0; k < model->stripes.count; k++)
        signal->weights[k] *= !model->stripes.is_rough[k];
}

/* What to expect of a lobe before its light is read. Each weight is 1 over a variance. */
typedef struct {
    float at[2], at_weight;
    float spread[2], spread_weight[2];
    float bounced, bounced_weight;
} LobePrior;

/* It says little. */
LobePrior usual_prior(const LobeModel *model, const Signal *signal);

/* The misfit with no lobe at all. */
float plain_misfit(const LobeModel *model, const Signal *signal);

/* Noise alone hardly ever gives a misfit above this. */
static inline float likely_misfit(const LobeModel *model) {
    const float freedom = max_f((float)model->stripes.count - 4, 1);
    return freedom + 4 * sqrtf(2 * freedom);
}

/* Moves a lobe to the nearest best fit, by Gauss-Newton. */
void refine_lobe(const LobeModel *model, const Signal *signal, const LobePrior *prior,
                 DirectLobe *lobe);

/* The best lobe anywhere. `scores` has room for the projector's longer side. */
DirectLobe search_lobe(const LobeModel *model, const Signal *signal, float *scores);

/* s, for each slide. */
void lobe_shape(const LobeModel *model, const DirectLobe *lobe, float *shape);

/* The least-squares A of one or two lobes is a weighted sum of a pixel's light. The flood's weight
 * comes after the slides'. */
typedef struct {
    float shapes[2][2 * MOST_STRIPES];
    float weights[2][2 * MOST_STRIPES + 1];
} LobeFilter;

void lobe_filter(const LobeModel *model, const Signal *signal, const DirectLobe *lobes,
                 size_t count, LobeFilter *filter);

/* Sets A and the misfit of two lobes that stay where they are. */
void weigh_pair(const LobeModel *model, const Signal *signal, DirectLobe pair[2]);

/* Moves each of two lobes in turn, to fit what the other leaves. */
void refine_pair(const LobeModel *model, const Signal *signal, DirectLobe pair[2]);

/* The most that the pixel's light goes against a slide that the lobe has clearly lit or dark, as a
 * share of its flood. Rough slides count only if `with_rough`. */
float contradiction(const LobeModel *model, const Signal *signal, const DirectLobe *lobe,
                    bool with_rough);
