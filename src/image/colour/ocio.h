/* Display transforms, through OpenColorIO. */
#pragma once

#include "image/primaries.h"

/* Threads may share it. */
typedef struct OcioView {
    Primaries input; /* Of the linear light that it takes. */
    bool is_srgb;    /* Its display is known to be sRGB. */
    struct OcioProcessor *processor;
} OcioView;

/* "aces", or "DISPLAY/VIEW" from the configuration that $OCIO names. */
OcioView *ocio_view_new(Context *ctx, const char *name);
void ocio_view_free(OcioView *view);

/* From linear light to the display's codes. The fourth lanes stay as they are. */
void ocio_view_apply(const OcioView *view, Vec3 *pixels, size_t count);
