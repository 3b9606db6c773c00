/* Each frame's light: a panorama as it was shot, or several on a set, from the subject's place. */
#pragma once

#include "frames.h"

/* Declare it OWNED(lighting). */
typedef struct {
    const Arguments *args;
    const Texts *names; /* Of the panoramas. */
    Frames frames;
    lumat_set *set;
    lumat_image *panoramas[MOST_TEXTS];
    bool loaded;
    uint32_t loaded_frame;
    double unseen, outside; /* The largest shares in any frame so far. */
} Lighting;

void drop_lighting(Lighting *lighting);

/* Checks the options of sets and sequences, and opens the set. */
Exit open_lighting(lumat_context *ctx, const Arguments *args, const Texts *names,
                   Lighting *lighting);

/* The operands, as the panoramas' names. */
Texts operand_texts(const Arguments *args);

Exit frame_weights(lumat_context *ctx, Lighting *lighting, uint32_t frame, const lumat_dome *dome,
                   float *weights);

/* The frame's panorama at the subject, before any rotation. The lighting may own it. If it does
 * not, `*made` receives it too, for the caller to free. `size` may be 0. */
Exit frame_panorama(lumat_context *ctx, Lighting *lighting, uint32_t frame, lumat_size size,
                    const lumat_image **panorama, lumat_image **made);

/* Says how much of the view was filled in, and how much light missed the dome. */
void report_lighting(const Lighting *lighting);
