/* T as a plain matrix of RGB values: no ambient light, no pixel areas, and no clamping.
 * It has a row for each camera pixel, and a column for each projector pixel or light. Pixels are
 * numbered in rows, from the top left. */
#ifndef LUMAT_MATRIX_H
#define LUMAT_MATRIX_H

#include <lumat/transport.h>

/* y = T x, or y = transpose(T) x. `x` has r, g, b for each column, or for each row if transposed,
 * and `y` for each of the others. Both hold `count` such vectors, one after another. */
LUMAT_API lumat_status lumat_multiply(lumat_context *ctx, const lumat_transport *transport,
                                      bool transpose, const float *x, size_t count, float *y);

/* A projector's T in your own arrays, dense or in compressed sparse rows. */
typedef struct lumat_matrix {
    size_t struct_size;
    lumat_size camera, projector;
    const float *values;     /* r, g, b for each entry, row by row. */
    const uint64_t *starts;  /* Each row's first entry, then their count. NULL if dense. */
    const uint32_t *indices; /* Each entry's column. NULL if dense. */
} lumat_matrix;

/* Writes it as a .lmt file, in half floats with a scale for each row. */
LUMAT_API lumat_status lumat_write_matrix(lumat_context *ctx, const lumat_matrix *matrix,
                                          const char *path);

/* One column of a stage, as a new RGBA image. */
LUMAT_API lumat_status lumat_basis_image(lumat_context *ctx, const lumat_transport *transport,
                                         uint32_t light, lumat_image **image);

/* A stored matrix. The transport owns its arrays. */
typedef struct lumat_factor {
    size_t struct_size; /* Set by the caller. */
    uint32_t rows, columns;
    bool transposed;         /* The factor is this matrix's transpose. */
    const uint16_t *values;  /* r, g, b for each entry, as IEEE half floats. */
    const float *scales;     /* Each row's values are to be multiplied by its scale. */
    const uint64_t *starts;  /* Each row's first entry, then their count. NULL if dense. */
    const uint32_t *indices; /* Each entry's column. NULL if dense. */
} lumat_factor;

/* A projector's T is a sum of terms, and each term is a product of factors. Both count from 0.
 * False if there is no such factor, or if the file is damaged, which lumat_transport_verify()
 * tells. */
LUMAT_API bool lumat_transport_factor(const lumat_transport *transport, uint32_t term,
                                      uint32_t index, lumat_factor *factor);

#endif
