/* Multiplexing (Harwit and Sloane 1979). Each of p slides lights about half of p sources, and each
 * source's light is then found with about sqrt(p) / 2 times less noise than if it were lit alone.
 * The matrices are Paley's, so p is a prime that is 3 modulo 4. */
#pragma once

#include "base/memory.h"

/* The least order that has this many sources. */
uint32_t s_order(uint32_t sources);

bool s_lights(uint32_t order, uint32_t slide, uint32_t source);

/* The first slide's row twice over, so that slide k's starts at k. For free(). */
uint8_t *s_rows(Context *ctx, uint32_t order);

/* From [slide][length] to [source][length], for the first `sources`. */
void s_decode(const uint8_t *rows, uint32_t order, uint32_t sources, const float *slides,
              size_t length, float *light);
