/* The kinds of rig. Free one with its own `free`. */
#pragma once

#include "acquire/session/plan.h"
#include "acquire/session/rig.h"
#include "acquire/session/session.h"
#include "base/os/folder.h"
#include "image/formats/codec.h"
#include "trace/accel/world.h"
#include "transport/projector/projector.h"

Rig *function_rig(Context *ctx, Size projector, lumat_shoot_fn function, void *user);
Rig *command_rig(Context *ctx, Size projector, const char *command, const char *folder, bool keep);
Rig *photos_rig(Context *ctx, Size projector, const char *folder, bool opencv_order);

Rig *matrix_rig(Context *ctx, const ProjectorTransport *T, const lumat_device_opts *devices);
Rig *traced_matrix_rig(Context *ctx, const World *world, const lumat_capture_opts *opts,
                       const lumat_device_opts *devices);
Rig *render_rig(Context *ctx, const World *world, const lumat_capture_opts *opts,
                const lumat_device_opts *devices);

static inline void rig_release(Rig **rig) {
    if (*rig)
        (*rig)->free(*rig);
}

/* Finds those two frames by their brightness, and moves them to the front. */
bool move_flat_frames_first(Context *ctx, const char *folder, Decoding decoding, const Plan *plan,
                            Names *names);

/* It fails. `other` is a plan that would have done as well, or NULL. */
bool refuse_photo_count(Context *ctx, const char *folder, const Names *names, const Plan *plan,
                        const Plan *other);
