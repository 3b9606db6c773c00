/* A rig that computes each photograph from a known T. */
#include "acquire/rig/rigs.h"
#include "acquire/rig/simulated.h"
#include "base/os/folder.h"
#include "trace/projector/capture.h"

typedef struct {
    SimulatedRig simulated;
    const ProjectorTransport *T;

    /* If the rig makes T itself. */
    const World *world;
    lumat_capture_opts opts;
    char *checkpoint;
    ProjectorTransport traced;
} MatrixRig;

static Image *perfect(Context *ctx, SimulatedRig *own, const Image *pattern, uint32_t request) {
    (void)request;
    return primal_photograph(ctx, ((const MatrixRig *)own)->T, pattern);
}

static void finish(Context *ctx, Rig *rig, Outcome outcome) {
    (void)ctx;
    if (outcome >= STORED_THOUGH_FAILED && ((MatrixRig *)rig)->checkpoint)
        file_remove(((MatrixRig *)rig)->checkpoint);
}

static void release(Rig *rig) {
    simulated_rig_close((SimulatedRig *)rig);
    free(((MatrixRig *)rig)->checkpoint);
    projector_transport_free(&((MatrixRig *)rig)->traced);
    free(rig);
}

static bool begin(Context *ctx, Rig *rig, const Plan *plan) {
    MatrixRig *own = (MatrixRig *)rig;
    if (!own->T) {
        projector_transport_free(&own->traced);
        own->traced = (ProjectorTransport){0};
        if (!trace_transport(ctx, own->world, &own->opts, (Progress){"Tracing the rig's T", 0, 1},
                             &own->traced))
            return false;
        own->T = &own->traced;
    }
    return simulated_rig_begin(ctx, rig, plan);
}

static MatrixRig *new_rig(Context *ctx, const lumat_device_opts *devices) {
    MatrixRig *own = check_faults(ctx, devices) ? allocate(ctx, 1, sizeof(MatrixRig)) : NULL;
    if (own)
        own->simulated = (SimulatedRig){.rig = {.begin = begin, .finish = finish, .free = release},
                                        .perfect = perfect,
                                        .faults = *devices};
    return own;
}

Rig *matrix_rig(Context *ctx, const ProjectorTransport *T, const lumat_device_opts *devices) {
    MatrixRig *own = new_rig(ctx, devices);
    if (!own)
        return NULL;
    own->T = T;
    simulated_rig_place(&own->simulated, T->camera, T->projector, T->provenance.primaries);
    return (Rig *)own;
}

Rig *traced_matrix_rig(Context *ctx, const World *world, const lumat_capture_opts *opts,
                       const lumat_device_opts *devices) {
    SCOPED(rig_release) Rig *rig = (Rig *)new_rig(ctx, devices);
    MatrixRig *own = (MatrixRig *)rig;
    if (!rig || (opts->resume && !(own->checkpoint = copy_text(ctx, opts->resume))))
        return NULL;
    own->world = world, own->opts = *opts, own->opts.resume = own->checkpoint;
    return simulated_rig_place_in(ctx, &own->simulated, world, opts) ? TAKE(rig) : NULL;
}
