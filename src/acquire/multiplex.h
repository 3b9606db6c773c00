/* A run of frames that an S matrix codes, and the flicker in them.
 *
 * Any pictures at all decode to some light, so sums cannot show their gains. But a camera pixel
 * gets strong light from only a few sources. Those predict each frame, and flicker is what they
 * miss. */
#pragma once

#include "acquire/patch_fit.h"
#include "acquire/session.h"

/* Declare it SCOPED(multiplex_free). */
typedef struct {
    size_t first_frame;
    uint32_t sources, order;
    uint8_t *rows;
    Coefficients
        *leaks; /* How much of the flood and of the black frame each source has in error. */
} Multiplex;

/* Also corrects the frames' gains and rooms. With `is_interleaved`, each source is spread over the
 * whole projector, so that all bounce the same light. */
bool multiplex_new(Context *ctx, Session *session, size_t first_frame, uint32_t sources,
                   bool is_interleaved, Multiplex *multiplex);
void multiplex_free(Multiplex *multiplex);

/* Each source's light in a run of camera pixels, as [source][pixel][channel]. For free(). */
float *multiplex_read(Context *ctx, const Session *session, const Multiplex *multiplex,
                      size_t first, size_t count);
