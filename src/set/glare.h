/* Carries glints to the subject. Each keeps its radiance and takes its new solid angle, so a lamp's
 * energy is right however small it becomes. Those that loom large are split first. */
#pragma once

#include "set/view.h"

/* A glint as the subject sees it. */
typedef struct {
    Vec3 direction;
    Rgb flux;
    Glint source;
} Gleam;

/* Declare it SCOPED(gleams_free). */
typedef LIST(Gleam) Gleams;

void gleams_free(Gleams *gleams);

typedef struct {
    float widest; /* The longest edge of a gleam, in radians. */
    bool texels;  /* No gleam is larger than a texel of its shot. */
} Fineness;

/* Appends what the subject sees of the set's glints from `first` up to `end`. */
bool carry_glare(Context *ctx, const View *view, size_t first, size_t end, Fineness fineness,
                 Gleams *gleams);
