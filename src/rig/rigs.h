/* The kinds of rig. Free one with its own `free`. */
#pragma once

#include "accel/world.h"
#include "acquire/rig.h"
#include "transport/projector.h"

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
