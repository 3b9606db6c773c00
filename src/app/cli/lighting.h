/* Each frame's lighting, from the options and the files that they name. */
#pragma once

#include "app/cli/frames.h"

/* Declare it OWNED(lighting_plan). */
typedef struct {
    const Arguments *args;
    const Texts *names; /* Of the panoramas. */
    Frames frames;
    lumat_lighting *lighting;
    lumat_set *set;
    lumat_image *panoramas[MOST_TEXTS];
    lumat_image *plate;
    uint32_t plate_frame;
    bool loaded;
    uint32_t loaded_frame;
    double unseen, outside; /* The largest shares in any frame so far. */
} LightingPlan;

void drop_lighting_plan(LightingPlan *plan);

/* Checks the options of sets and sequences, and opens the set. */
Exit plan_lighting(lumat_context *ctx, const Arguments *args, const Texts *names,
                   LightingPlan *plan);

/* The operands, as the panoramas' names. */
Texts operand_texts(const Arguments *args);

/* Gives the lighting this frame's panoramas, plate, position and rotation. */
lumat_status go_to_frame(lumat_context *ctx, LightingPlan *plan, uint32_t frame);

/* As outcome(), with the frame's number if it has one. */
Exit frame_outcome(const lumat_context *ctx, const LightingPlan *plan, uint32_t frame, bool failed);

Exit frame_weights(lumat_context *ctx, LightingPlan *plan, uint32_t frame, const lumat_dome *dome,
                   float *weights);

/* The frame's panorama at the subject, before any rotation. The plan owns it. `size` may be 0. */
Exit frame_panorama(lumat_context *ctx, LightingPlan *plan, uint32_t frame, lumat_size size,
                    const lumat_image **panorama);

/* Says how much of the view was filled in, and how much light missed the dome. */
void report_coverage(const LightingPlan *plan);
