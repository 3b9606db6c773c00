/* The eigenvectors of a symmetric matrix, by Jacobi's rotations. */
#pragma once

#include <stddef.h>

/* A is n by n, and is spoiled. Row k of `vectors` gets the one with the kth largest value. */
void symmetric_eigen(double *A, size_t n, double *values, double *vectors);
