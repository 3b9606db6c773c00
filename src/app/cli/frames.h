/* The frames that --path, --turntable and --frames ask for, and their numbered files. */
#pragma once

#include "app/command.h"
#include "app/numbering.h"

/* Declare it OWNED(frames). A single picture is one frame that is not `numbered`. */
typedef struct {
    bool numbered;
    uint32_t first, count; /* Frame k, from 0, has the number first + k. */
    uint32_t skipped;      /* Steps of the path or turntable before frame 0. */
    lumat_position *path;
    double *headings; /* NULL if the path has none. */
} Frames;

void drop_frames(Frames *frames);

/* It claims their files as outputs. */
Exit plan_frames(lumat_context *ctx, const Arguments *args, const Texts *panoramas, Frames *frames);

/* True if #### or %04d in an input's name stands for the frame's number. */
bool is_sequence(const char *name);

FileName frame_file(const Frames *frames, const char *name, uint32_t frame);
lumat_position frame_position(const Arguments *args, const Frames *frames, uint32_t frame);
float frame_rotation(const Arguments *args, const Frames *frames, uint32_t frame);
