/* Compressive sensing: the coarsest Walsh patterns, and the smoothest light that agrees with them.
 */
#pragma once

#include "transport/matrix.h"

enum { MOST_WALSH_PATTERNS = 2048 };

/* Pattern 0 is white. The rest come in the order of their use, from the coarsest. */
void walsh_draw(Size size, size_t index, uint8_t *slide);

/* A row for each pixel, and a column for each of the first patterns. It takes the pictures of
 * the patterns, as 1 and -1, to those of the pixels. */
bool walsh_inverse(Context *ctx, Size size, size_t patterns, Matrix *inverse);
