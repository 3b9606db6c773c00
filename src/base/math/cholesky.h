/* Symmetric positive definite systems, such as the normal equations of a least-squares fit. */
#pragma once

#include <stddef.h>

/* Replaces the lower triangle of A, which is n by n, with L, where A = L L'. An unknown that A does
 * not determine will solve as 0. */
void cholesky_factor(double *A, size_t n);

/* Replaces b with the x for which A x = b. */
void cholesky_solve(const double *L, size_t n, double *b);

/* Adds the equation row . x = value to the normal equations A x = b. */
void add_equation(double *A, double *b, size_t n, const double *row, double value, double weight);
