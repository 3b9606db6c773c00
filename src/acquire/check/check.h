/* A capture's check of itself: how well T predicts photographs that it was not fitted to, and what
 * went wrong if something did. */
#pragma once

#include "acquire/session/session.h"

/* Sets T's check, and warns if it is poor. If the plan is strict, it fails instead. */
bool check_capture(Context *ctx, Session *session, ProjectorTransport *T);

/* If this plan fails its check, the rig can take the default method's photographs next. */
static inline bool can_go_on(const Rig *rig, const Plan *plan) {
    return plan->method->is_quick && !rig->waiting && !plan->opts.no_strict;
}

/* T p at the sampled pixels, where p is white at each of the slide's pixels of this colour. */
bool predict(Context *ctx, const Session *session, const ProjectorTransport *T,
             const uint8_t *slide, uint8_t colour, Rgb *light);

/* The projector's gamma and colour mixing, from slides of grey and coloured squares. */

/* A very small projector has none. */
size_t response_slide_count(Size projector);
void response_draw(Size projector, size_t index, uint8_t *slide);

/* Sets T's response, given its terms. */
bool fit_response(Context *ctx, Session *session, size_t first_frame, ProjectorTransport *T);

/* Signs of a bad rig that show in the photographs alone, without T. */

typedef struct {
    float ghost; /* The share of a picture that is of the slide before. */
    bool has_moved;
    float exposure;  /* The logarithm of the gain that many frames differ from the rest by. */
    float saturated; /* The share of the lit pixels. */
} Symptoms;

bool find_symptoms(Context *ctx, const Session *session, Symptoms *symptoms);
