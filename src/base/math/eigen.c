#include "base/math/eigen.h"

#include <math.h>
#include <stdbool.h>

enum { MOST_SWEEPS = 30 };

static void rotate_rows(double *restrict a, double *restrict b, size_t n, double c, double s) {
    for (size_t k = 0; k < n; k++) {
        const double first = a[k];
        a[k] = c * first - s * b[k], b[k] = s * first + c * b[k];
    }
}

/* Makes A[p][q] zero. */
static void rotate(double *A, size_t n, size_t p, size_t q, double *vectors) {
    const double pp = A[p * n + p], qq = A[q * n + q], pq = A[p * n + q];
    const double cotangent = (qq - pp) / (2 * pq);
    const double t = copysign(1, cotangent) / (fabs(cotangent) + hypot(cotangent, 1));
    const double c = 1 / hypot(t, 1);
    rotate_rows(A + p * n, A + q * n, n, c, t * c);
    rotate_rows(vectors + p * n, vectors + q * n, n, c, t * c);
    A[p * n + p] = pp - t * pq, A[q * n + q] = qq + t * pq, A[p * n + q] = A[q * n + p] = 0;
    for (size_t k = 0; k < n; k++)
        A[k * n + p] = A[p * n + k], A[k * n + q] = A[q * n + k];
}

static void swap(double *a, double *b) {
    const double held = *a;
    *a = *b, *b = held;
}

void symmetric_eigen(double *A, size_t n, double *values, double *vectors) {
    double trace = 0;
    for (size_t i = 0; i < n * n; i++)
        vectors[i] = i % (n + 1) == 0, trace += vectors[i] * fabs(A[i]);
    for (int sweep = 0, turned = true; turned && sweep < MOST_SWEEPS; sweep++) {
        turned = false;
        for (size_t p = 0; p < n; p++)
            for (size_t q = p + 1; q < n; q++)
                if (fabs(A[p * n + q]) > 1e-9 * trace)
                    rotate(A, n, p, q, vectors), turned = true;
    }
    for (size_t i = 0; i < n; i++)
        values[i] = A[i * n + i];
    for (size_t i = 0; i < n; i++) {
        size_t largest = i;
        for (size_t j = i + 1; j < n; j++)
            largest = values[j] > values[largest] ? j : largest;
        swap(&values[i], &values[largest]);
        for (size_t k = 0; k < n; k++)
            swap(&vectors[i * n + k], &vectors[largest * n + k]);
    }
}
