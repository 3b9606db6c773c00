/* T from a projector's pixels to a camera's, as a sum of products of matrices.
 *
 * A traced T is S + U G V': sharp light S between pixels, and bounced light G between patches.
 * A measured T has whatever terms its method finds. Readers need not know which. */
#pragma once

#include "image/image.h"
#include "transport/matrix.h"
#include "transport/metadata.h"
#include "transport/response.h"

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

/* y = T x, or y = transpose(T) x, with three floats a pixel. */
bool projector_multiply(Context *ctx, const ProjectorTransport *T, bool transpose, const float *x,
                        float *y);

/* T p + ambient. The pattern is resampled to the projector, and NULL is white. */
Image *primal_photograph(Context *ctx, const ProjectorTransport *T, const Image *pattern);

/* (A_camera / A_projector) transpose(T) c. Without known optics, the devices are taken to cover
 * the same field. */
Image *dual_photograph(Context *ctx, const ProjectorTransport *T, const Image *pattern);

/* Writes T and commits the file. */
bool projector_transport_write(Context *ctx, Writer *writer, const ProjectorTransport *T);

/* T points into the container, which must outlive it. */
bool projector_transport_read(Context *ctx, const Container *container, ProjectorTransport *T);
