/* What the stripes show of the rig. Wherever one lobe explains a pixel, its light under all the
 * stripes has few unknowns, so what is left over measures the frames' gains, the projector's gamma
 * and the camera's curve. */
#pragma once

#include "acquire/decode/lobe_fit.h"
#include "acquire/session/session.h"

/* Makes the model, and corrects the session's calibration. */
bool fit_rig(Context *ctx, Session *session, size_t frames, LobeModel *model);

/* The sampled pixels that the fit is made on. Declare it SCOPED(witnesses_free). */
typedef struct {
    uint32_t sample;
    DirectLobe lobe;
} Witness;

typedef LIST(Witness) Witnesses;

static inline void witnesses_free(Witnesses *witnesses) { free(witnesses->items); }

void sampled_signal(const SampleGrid *samples, const LobeModel *model, size_t sample,
                    Signal *signal);

/* Which parts of the rig may change. */
typedef struct {
    bool gains[2 * MOST_STRIPES];
    bool gamma, tone;
} Freedom;

/* One Gauss-Newton step, with each witness's own unknowns eliminated. */
bool step_rig(Context *ctx, const Witnesses *witnesses, const Freedom *freedom, SampleGrid *samples,
              LobeModel *model);
