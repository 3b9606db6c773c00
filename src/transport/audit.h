/* The PSNR of a stage whose tiles were compressed one by one, when its whites were only estimates.
 *
 * Each tile notes its errors, and how many of its values reach each of a few levels from the
 * estimate down. Summed over the picture, those give a lower bound for the true white. */
#pragma once

#include "transport/tile.h"

/* A tile's entry in ARRAY_LEVELS. `whites` are as find_whites() gives them. */
void count_levels(Planes exact, const float *whites, Half *levels);

/* The sums for one lighting. */
typedef struct {
    double error, counts[AUDIT_LEVELS];
} Audit;

void audit_add_errors(Audit *audits, size_t lights, const float *errors);
void audit_add_levels(Audit *audits, size_t lights, const Half *levels);

/* Of the worst lighting. */
double audited_psnr(const Audit *audits, size_t lights, Size size);
