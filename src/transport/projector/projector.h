/* T from a projector's pixels to a camera's, as a sum of products of matrices.
 *
 * A traced T is S + U G V': sharp light S between pixels, and bounced light G between patches.
 * A measured T has whatever terms its method finds. Readers need not know which. */
#pragma once

#include "image/image.h"
#include "transport/file/metadata.h"
#include "transport/projector/matrix.h"
#include "transport/projector/response.h"

#include <lumat/matrix.h>

enum { MAX_TERMS = 4, MAX_FACTORS = 4 };

typedef struct {
    Matrix matrix;
    bool transposed; /* The factor is the matrix's transpose. */
} Factor;

/* Factors in the order of the product: the first has a row for each camera pixel. */
typedef struct {
    Factor factors[MAX_FACTORS];
    size_t count;
} Term;

/* What a capture found when it checked itself. lumat_transport_info describes these. */
typedef struct {
    double psnr, flicker, curve;
    const char *fault; /* When read, the container owns it. */
} CaptureCheck;

typedef struct {
    Pinhole camera, projector;
    Provenance provenance;
    Term terms[MAX_TERMS];
    size_t term_count;
    Image *ambient; /* RGB: what the camera sees under a black pattern. NULL if nothing. */
    Response response;
    CaptureCheck check;
} ProjectorTransport;

void projector_transport_free(ProjectorTransport *T);

/* y = T x, or y = transpose(T) x, with three floats a pixel. A NULL x is white. */
bool projector_multiply(Context *ctx, const ProjectorTransport *T, bool transpose, const float *x,
                        float *y);

/* The same times `gain`, for each of `count` vectors that follow one another. */
typedef struct {
    const ProjectorTransport *T;
    bool transpose;
    const float *x;
    size_t stride; /* The floats of each of its pixels. */
    float gain;
    float *y;
    size_t count;
} Products;

bool multiply_all(Context *ctx, const Products *products);

/* T p + ambient. The pattern is resampled to the projector, and NULL is white. */
Image *primal_photograph(Context *ctx, const ProjectorTransport *T, const Image *pattern);

/* (A_camera / A_projector) transpose(T) c. Without known optics, the devices are taken to cover
 * the same field. */
Image *dual_photograph(Context *ctx, const ProjectorTransport *T, const Image *pattern);

/* Writes T and commits the file. */
bool projector_transport_write(Context *ctx, Writer *writer, const ProjectorTransport *T);

/* T points into the container, which must outlive it. */
bool projector_transport_read(Context *ctx, const Container *container, ProjectorTransport *T);

/* Radiometric compensation: the slide that makes the camera see a target. */

/* `target` is RGB at the camera's size. `error` receives the root mean square of what the camera
 * would still see wrong, over the target's. */
Image *compensating_slide(Context *ctx, const ProjectorTransport *T, const Image *target,
                          double *error);

/* The direct light in a projector's T: for each camera pixel, the lobe round its brightest entry.
 */

/* Declare it SCOPED(separation_free). */
typedef struct {
    Image *direct, *bounced; /* They sum to T p. */
    Image *projector;        /* The lobe's centre as x and y, or -1 if there is none. */
} Separation;

/* A NULL pattern is white. */
bool separate(Context *ctx, const ProjectorTransport *T, const Image *pattern,
              Separation *separation);
void separation_free(Separation *separation);

/* A projector's T from a user's own arrays. */
bool transport_of_arrays(Context *ctx, const lumat_matrix *given, ProjectorTransport *T);

/* Declare it SCOPED(term_rows_free). Threads may share it. */
typedef struct {
    const Term *term;
    Matrix turned[MAX_FACTORS]; /* Of each sparse factor that is stored as its transpose. */
    size_t longest;             /* The most columns of any factor. */
} TermRows;

bool term_rows_new(Context *ctx, const Term *term, TermRows *rows);
void term_rows_free(TermRows *rows);

/* A sparse vector that can be read by column. Declare it SCOPED(row_free). */
typedef struct {
    Rgb *values;       /* For every column. */
    uint32_t *columns; /* Those that have an entry. */
    size_t count;
    Entry *scratch;
} Row;

bool row_new(Context *ctx, const TermRows *rows, Row *row);
void row_free(Row *row);

/* Replaces the row by that of this camera pixel. */
void term_row(const TermRows *rows, uint32_t pixel, Row *row);
