/* A run of frames that an S matrix codes, and the flicker in them.
 *
 * Any pictures at all decode to some light, so sums cannot show their gains. But a camera pixel
 * gets strong light from only a few sources. Those predict each frame, and flicker is what they
 * miss. */
#pragma once

#include "acquire/calibrate/calibrate.h"
#include "acquire/session/session.h"
#include "base/memory.h"
#include "transport/projector/matrix.h"

/* Declare it SCOPED(multiplex_free). */
typedef struct {
    size_t first_frame;
    uint32_t sources, order;
    uint8_t *rows;
    PatchCoefficients
        *leaks; /* How much of the flood and of the black frame each source has in error. */
} Multiplex;

/* Also corrects the frames' gains and ambient gains. With `is_interleaved`, each source is spread
 * over the whole projector, so that all bounce the same light. */
bool multiplex_new(Context *ctx, Session *session, size_t first_frame, uint32_t sources,
                   bool is_interleaved, Multiplex *multiplex);
void multiplex_free(Multiplex *multiplex);

/* Each source's light in a run of camera pixels, as [source][pixel][channel]. For free(). */
float *multiplex_read(Context *ctx, const Session *session, const Multiplex *multiplex,
                      size_t first, size_t count);

/* Compressive sensing: the coarsest Walsh patterns, and the smoothest light that agrees with them.
 */

enum { MOST_WALSH_PATTERNS = 2048 };

/* Pattern 0 is white. The rest come in the order of their use, from the coarsest. */
void walsh_draw(Size size, size_t index, uint8_t *slide);

/* A row for each pixel, and a column for each of the first patterns. It takes the pictures of
 * the patterns, as 1 and -1, to those of the pixels. */
bool walsh_inverse(Context *ctx, Size size, size_t patterns, Matrix *inverse);

/* The least order that has this many sources. */
uint32_t s_order(uint32_t sources);

bool s_lights(uint32_t order, uint32_t slide, uint32_t source);

/* The first slide's row twice over, so that slide k's starts at k. For free(). */
uint8_t *s_rows(Context *ctx, uint32_t order);

/* From [slide][length] to [source][length], for the first `sources`. */
bool s_decode(Context *ctx, const uint8_t *rows, uint32_t order, uint32_t sources,
              const float *slides, size_t length, float *light);
