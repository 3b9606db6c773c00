/* A capture's pictures, while they wait to be calibrated. They lie in a scratch file, as half
 * floats less the first black frame. */
#pragma once

#include "base/math/half.h"
#include "base/os/file.h"
#include "image/image.h"

/* Declare it SCOPED(spool_free). */
typedef struct {
    Output file;
    Image *base;
    Half *packed; /* One picture. */
    LIST(float) scales;
} Spool;

/* With no path, the spool keeps nothing, and only rounds. */
bool spool_open(Context *ctx, const char *path, const Image *base, size_t pictures, Spool *spool);
void spool_free(Spool *spool);

bool spool_append(Context *ctx, Spool *spool, const Image *picture);

/* Reads a run of one picture's pixels. Threads may share the spool. */
bool spool_read(Context *ctx, const Spool *spool, size_t index, size_t first, size_t count,
                float *rgb);

/* Rounds a picture as the file would, so that T does not depend on where pictures wait. */
void spool_round(const Spool *spool, Image *picture);
