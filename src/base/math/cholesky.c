#include "base/math/cholesky.h"

#include <math.h>

static double dot_product(const double *a, const double *b, size_t n) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < n; k++)
        sum += a[k] * b[k];
    return sum;
}

void cholesky_factor(double *A, size_t n) {
    for (size_t i = 0; i < n; i++) {
        double *row = A + i * n;
        for (size_t j = 0; j < i; j++)
            row[j] = (row[j] - dot_product(row, A + j * n, j)) / A[j * n + j];
        const double pivot = row[i] - dot_product(row, row, i);
        row[i] = pivot > 1e-13 * row[i] ? sqrt(pivot) : INFINITY;
    }
}

void cholesky_solve(const double *L, size_t n, double *b) {
    for (size_t i = 0; i < n; i++)
        b[i] = (b[i] - dot_product(L + i * n, b, i)) / L[i * n + i];
    for (size_t i = n; i-- > 0;) {
        b[i] /= L[i * n + i];
        for (size_t k = 0; k < i; k++)
            b[k] -= L[i * n + k] * b[i];
    }
}

void add_equation(double *A, double *b, size_t n, const double *row, double value, double weight) {
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; row[i] != 0 && j <= i; j++)
            A[i * n + j] += weight * row[i] * row[j];
        b[i] += weight * row[i] * value;
    }
}
