/* Products of a matrix with a bundle of vectors. */
#include "transport/kernels/kernels.h"

#include "base/math/lanes.h"

enum { PARTS = 4 * BUNDLE / LANES };

/* One element of each vector. */
typedef struct {
    Float parts[PARTS];
} Element;

INLINE Element load_element(const Rgb *bundle, size_t index) {
    Element element;
#pragma GCC unroll 8
    for (size_t p = 0; p < PARTS; p++)
        element.parts[p] = load_floats((const float *)(bundle + BUNDLE * index) + LANES * p);
    return element;
}

INLINE void store_element(Rgb *bundle, size_t index, Element element) {
#pragma GCC unroll 8
    for (size_t p = 0; p < PARTS; p++)
        store_floats((float *)(bundle + BUNDLE * index) + LANES * p, element.parts[p]);
}

/* sum + factor x */
INLINE Element plus(Element sum, Float factor, Element x) {
#pragma GCC unroll 8
    for (size_t p = 0; p < PARTS; p++)
        sum.parts[p] = fused(factor, x.parts[p], sum.parts[p]);
    return sum;
}

INLINE Float entry(const Rows *m, size_t k) { return repeat_four_halves(m->values + 3 * k); }

INLINE void add_to_row(const Rows *m, size_t row, Element sum, Rgb *y) {
    store_element(y, row, plus(load_element(y, row), splat(m->scales[row]), sum));
}

INLINE Element scaled_row(const Rows *m, size_t row, const Rgb *x) {
    return plus((Element){0}, splat(m->scales[row]), load_element(x, row));
}

/* Dense rows go several at a time, and so share each element that is loaded. */
enum { DENSE_ROWS = PARTS < 4 ? 8 : 4 };

INLINE void gather_dense(const Rows *m, size_t first, size_t count, const Rgb *x, Rgb *y) {
    Element sums[DENSE_ROWS] = {0};
    for (size_t k = 0; k < m->columns; k++) {
        const Element element = load_element(x, k);
#pragma GCC unroll 8
        for (size_t r = 0; r < count; r++)
            sums[r] = plus(sums[r], entry(m, (first + r) * m->columns + k), element);
    }
#pragma GCC unroll 8
    for (size_t r = 0; r < count; r++)
        add_to_row(m, first + r, sums[r], y);
}

INLINE void scatter_dense(const Rows *m, size_t first, size_t count, const Rgb *x, Rgb *y) {
    Element factors[DENSE_ROWS];
#pragma GCC unroll 8
    for (size_t r = 0; r < count; r++)
        factors[r] = scaled_row(m, first + r, x);
    for (size_t k = 0; k < m->columns; k++) {
        Element sum = load_element(y, k);
#pragma GCC unroll 8
        for (size_t r = 0; r < count; r++)
            sum = plus(sum, entry(m, (first + r) * m->columns + k), factors[r]);
        store_element(y, k, sum);
    }
}

void PER_ISA(gather_bundle)(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    const Rows m = *rows;
    size_t row = first;
    for (; !m.starts && row + DENSE_ROWS <= end; row += DENSE_ROWS)
        gather_dense(&m, row, DENSE_ROWS, x, y);
    for (; !m.starts && row < end; row++)
        gather_dense(&m, row, 1, x, y);
    for (; row < end; row++) {
        Element sum = {0};
        for (size_t k = m.starts[row], stop = m.starts[row + 1]; k < stop; k++)
            sum = plus(sum, entry(&m, k), load_element(x, m.indices[k]));
        add_to_row(&m, row, sum, y);
    }
}

/* The pixels of a patch have its four corners for their columns. */
enum { CORNERS = 4 };

INLINE bool has_corners(const Rows *m, size_t row, const uint32_t *corners) {
    return m->starts[row + 1] - m->starts[row] == CORNERS &&
           memcmp(m->indices + m->starts[row], corners, sizeof(uint32_t[CORNERS])) == 0;
}

INLINE bool starts_patch(const Rows *m, size_t row) {
    const uint32_t *c = m->indices + m->starts[row];
    return m->starts[row + 2] - m->starts[row] == 2 * (size_t)CORNERS &&
           has_corners(m, row + 1, c) && c[0] < c[1] && c[1] < c[2] && c[2] < c[3];
}

/* Takes the rows of a patch while their sums stay in registers, and returns the next row. */
INLINE size_t scatter_patch(const Rows *m, size_t row, size_t end, const Rgb *x, Rgb *y) {
    const uint32_t *columns = m->indices + m->starts[row];
    Element sums[CORNERS];
#pragma GCC unroll 4
    for (size_t k = 0; k < CORNERS; k++)
        sums[k] = load_element(y, columns[k]);
    do {
        const Element factor = scaled_row(m, row, x);
#pragma GCC unroll 4
        for (size_t k = 0; k < CORNERS; k++)
            sums[k] = plus(sums[k], entry(m, m->starts[row] + k), factor);
    } while (++row < end && has_corners(m, row, columns));
#pragma GCC unroll 4
    for (size_t k = 0; k < CORNERS; k++)
        store_element(y, columns[k], sums[k]);
    return row;
}

/* A sum is fetched this many entries before its turn. */
enum { AHEAD = 64 };

INLINE void scatter_row(const Rows *m, size_t row, size_t last_entry, const Rgb *x, Rgb *y) {
    const Element factor = scaled_row(m, row, x);
    for (size_t k = m->starts[row], stop = m->starts[row + 1]; k < stop; k++) {
        const Rgb *later = y + BUNDLE * (size_t)m->indices[min_size(k + AHEAD, last_entry)];
        for (size_t v = 0; v < BUNDLE; v += RGBS_IN_LINE)
            __builtin_prefetch(later + v, 1);
        store_element(y, m->indices[k], plus(load_element(y, m->indices[k]), entry(m, k), factor));
    }
}

void PER_ISA(scatter_bundle)(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    const Rows m = *rows;
    size_t row = first;
    for (; !m.starts && row + DENSE_ROWS <= end; row += DENSE_ROWS)
        scatter_dense(&m, row, DENSE_ROWS, x, y);
    for (; !m.starts && row < end; row++)
        scatter_dense(&m, row, 1, x, y);
    while (row < end)
        if (row + 1 < end && starts_patch(&m, row))
            row = scatter_patch(&m, row, end, x, y);
        else
            scatter_row(&m, row++, m.starts[end] - 1, x, y);
}
