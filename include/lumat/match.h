/* Relighting in reverse: a stage and a picture make a lighting.
 *
 * These change the lighting that they are given, or leave it as it was if they fail. The light that
 * they find is never negative. */
#ifndef LUMAT_MATCH_H
#define LUMAT_MATCH_H

#include <lumat/relight.h>

typedef enum lumat_find {
    /* All new light: a `fill` for the sky, and lamps for its suns. Any panorama is turned off. */
    LUMAT_FIND_SKY = 0,

    /* The environment's `rotate`, `gain` and `tint`. Any lamps, `gel` and `fill` are removed. */
    LUMAT_FIND_TURN = 1,

    /* The smallest change to the lighting: to its strength and colour, and that of each lamp, and
     * to its `gel` and `fill`. */
    LUMAT_FIND_CHANGE = 2
} lumat_find;

enum { LUMAT_MOST_FOUND_LAMPS = 8 };

typedef struct lumat_match_opts {
    size_t struct_size;
    lumat_find find;

    /* Find this many new lamps too. With LUMAT_FIND_SKY, the sky is then a smooth one. */
    uint32_t lamps;

    /* The target counts only where this is white, or opaque if it has any clear pixel. Pixels that
     * the subject does not cover never count, and clipped ones ask only for at least their value.
     */
    const lumat_image *mask;
} lumat_match_opts;

typedef struct lumat_match_result {
    size_t struct_size; /* Set by the caller. */
    double psnr;        /* Of the relit picture against the target, whose noise is included. */
    double error;       /* The share of the target's light that is unexplained, apart from noise. */
    double used;        /* The share of the subject's pixels that counted. */
    int32_t shift[2];   /* How many pixels right and down the subject lies in the target. */
    bool is_poor;       /* The error is large enough for a warning. */
} lumat_match_result;

/* `target` is a picture of the subject from the stage's camera, at any size of the same shape. It
 * fails if no such lighting comes near it. `result` may be NULL. */
LUMAT_API lumat_status lumat_match(lumat_context *ctx, const lumat_transport *transport,
                                   const lumat_image *target, const lumat_match_opts *opts,
                                   lumat_lighting *lighting, lumat_match_result *result);

/* Under a stroke, the picture is to become `keep` times itself, plus `colour`. */
typedef struct lumat_stroke {
    size_t struct_size;
    const double *points; /* x, y for each, in the camera's pixels from the top left. */
    size_t count;
    double radius; /* In pixels. */
    double keep, colour[3];
} lumat_stroke;

/* Makes the smallest change to the lighting that gives the stroke. */
LUMAT_API lumat_status lumat_paint(lumat_context *ctx, const lumat_transport *transport,
                                   const lumat_stroke *stroke, lumat_lighting *lighting);

/* The direction in which a fixed lamp has its highlight at this point of the picture. */
LUMAT_API lumat_status lumat_highlight_direction(lumat_context *ctx,
                                                 const lumat_transport *transport, double x,
                                                 double y, double direction[3]);

#endif
