/* A shot: a stage and a lighting, frame by frame. A still is a shot of one frame.
 *
 * In the name of a stage, a panorama or a plate, #### or %04d stands for the frame's number. The
 * calls below count frames from 0, whatever their numbers. */
#ifndef LUMAT_SHOT_H
#define LUMAT_SHOT_H

#include <lumat/relight.h>

enum { LUMAT_NAME_BYTES = 4112 };

/* Puts the number in the name's last place for one. If it has none, this copies it and is false. */
LUMAT_API bool lumat_number_name(const char *name, uint32_t number,
                                 char numbered[LUMAT_NAME_BYTES]);

/* Whether the name has such a place, and no file has that very name. */
LUMAT_API bool lumat_is_sequence(const char *name);

/* One call at a time may use it. */
typedef struct lumat_shot lumat_shot;

typedef struct lumat_shot_opts {
    size_t struct_size;
    const char *stage;                /* A .lmt file. With no stage, a shot has only its light. */
    const lumat_transport *transport; /* Or one that is open, which the shot borrows. */

    const char *path;   /* A text file with the subject's "x y z [heading]" for each frame. */
    uint32_t turntable; /* The lighting turns once round in this many frames. */

    /* The first and last frame's numbers. They number all the steps of a path or turntable, or else
     * pick some of them. NULL numbers those from 1. */
    const uint32_t *frames;
} lumat_shot_opts;

/* It borrows the lighting, and moves it from frame to frame until it is freed. */
LUMAT_API lumat_status lumat_shot_new(lumat_context *ctx, lumat_lighting *lighting,
                                      const lumat_shot_opts *opts, lumat_shot **shot);
LUMAT_API void lumat_shot_free(lumat_shot *shot);

typedef struct lumat_shot_info {
    size_t struct_size;    /* Set by the caller. */
    uint32_t first, count; /* Frame k has the number first + k. */
    bool is_numbered;      /* It is no still. */
    bool has_headings;     /* Its path turns the subject. */

    /* As in lumat_lighting_weights_opts: the largest of any frame that has been checked. */
    double unseen, outside;
    lumat_size plate; /* The size of the latest frame's plate. */

    const lumat_transport *transport; /* The first frame's stage, or NULL. */
} lumat_shot_info;

LUMAT_API void lumat_shot_describe(const lumat_shot *shot, lumat_shot_info *info);

/* Moves the lighting to a frame, and reads its files. If `stage` is set it receives that frame's,
 * which is valid until the shot moves again. */
LUMAT_API lumat_status lumat_shot_go_to(lumat_context *ctx, lumat_shot *shot, uint32_t frame,
                                        const lumat_transport **stage);

/* Tries every frame, so that bad input stops a job before it has written anything. It reports
 * progress and can be cancelled. Do not change the lighting afterwards. */
LUMAT_API lumat_status lumat_shot_check(lumat_context *ctx, lumat_shot *shot);

/* As lumat_relight_layers(), for one frame. The shot owns the layers until its next use. The first
 * call checks the shot. Frames that are plain products share one reading of T. */
LUMAT_API lumat_status lumat_shot_relight(lumat_context *ctx, lumat_shot *shot, uint32_t frame,
                                          const lumat_layers_opts *opts,
                                          const lumat_layers **layers);

/* For a shot whose lighting you set yourself. These two are called on the calling thread, and may
 * use the context. They return false to stop the sequence, which then has the error of their last
 * failed call. */
typedef bool (*lumat_animate_fn)(void *user, uint32_t frame, lumat_lighting *lighting);
typedef bool (*lumat_frame_fn)(void *user, uint32_t frame, const lumat_image *picture);

typedef struct lumat_sequence_opts {
    size_t struct_size;
    double *unseen, *outside; /* As in lumat_lighting_weights_opts: the largest in any frame. */
} lumat_sequence_opts;

/* Gives `deliver` each frame's picture in turn: lumat_relight()'s, to within rounding. It reads T
 * once for many frames. `animate` sets the lighting for a frame, and may be asked for it twice.
 * Every frame is asked for before the first is delivered, so bad input stops a sequence early.
 * It reports progress and can be cancelled. */
LUMAT_API lumat_status lumat_relight_sequence(lumat_context *ctx, const lumat_transport *transport,
                                              lumat_lighting *lighting, uint32_t frames,
                                              lumat_animate_fn animate, lumat_frame_fn deliver,
                                              void *user, const lumat_sequence_opts *opts);

#endif
