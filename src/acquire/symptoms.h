/* Signs of a bad rig that show in the photographs alone, without T. */
#pragma once

#include "acquire/session.h"

typedef struct {
    float ghost; /* The share of a picture that is of the slide before. */
    bool has_moved;
    float exposure;  /* The logarithm of the gain that many frames differ from the rest by. */
    float saturated; /* The share of the lit pixels. */
} Symptoms;

bool find_symptoms(Context *ctx, const Session *session, Symptoms *symptoms);
