/* A rig that computes each photograph from a known T. */
#include "capture/capture.h"
#include "rig/rigs.h"
#include "rig/simulated.h"

#include <unistd.h>

typedef struct {
    SimulatedRig simulated;
    const ProjectorTransport *T;
    ProjectorTransport traced; /* If the rig made T itself. */
    char *checkpoint;          /* Of that tracing. */
} MatrixRig;

static Image *perfect(Context *ctx, SimulatedRig *own, const Image *pattern, uint32_t shot) {
    (void)shot;
    return primal_photograph(ctx, ((const MatrixRig *)own)->T, pattern);
}

static void finish(Context *ctx, Rig *rig) {
    (void)ctx;
    if (((MatrixRig *)rig)->checkpoint)
        unlink(((MatrixRig *)rig)->checkpoint);
}

static void release(Rig *rig) {
    simulated_rig_close((SimulatedRig *)rig);
    free(((MatrixRig *)rig)->checkpoint);
    projector_transport_free(&((MatrixRig *)rig)->traced);
    free(rig);
}

static Rig *new_rig(Context *ctx, const lumat_device_opts *devices) {
    MatrixRig *own = check_faults(ctx, devices) ? allocate(ctx, 1, sizeof(MatrixRig)) : NULL;
    if (own)
        own->simulated = (SimulatedRig){
            .rig = {.finish = finish, .free = release}, .perfect = perfect, .faults = *devices};
    return (Rig *)own;
}

static bool open_rig(Context *ctx, MatrixRig *own, const ProjectorTransport *T) {
    own->T = T;
    own->simulated.rig.primaries = T->provenance.primaries;
    own->simulated.camera = T->camera;
    own->simulated.projector = T->projector;
    return simulated_rig_open(ctx, &own->simulated);
}

Rig *matrix_rig(Context *ctx, const ProjectorTransport *T, const lumat_device_opts *devices) {
    SCOPED(rig_release) Rig *rig = new_rig(ctx, devices);
    return rig && open_rig(ctx, (MatrixRig *)rig, T) ? TAKE(rig) : NULL;
}

Rig *traced_matrix_rig(Context *ctx, const World *world, const lumat_capture_opts *opts,
                       const lumat_device_opts *devices) {
    SCOPED(rig_release) Rig *rig = new_rig(ctx, devices);
    MatrixRig *own = (MatrixRig *)rig;
    if (rig && opts->resume && !(own->checkpoint = copy_text(ctx, opts->resume)))
        return NULL;
    return rig &&
                   trace_transport(ctx, world, opts, (Progress){"Tracing the rig's T", 0, 1},
                                   &own->traced) &&
                   open_rig(ctx, own, &own->traced)
               ? TAKE(rig)
               : NULL;
}
