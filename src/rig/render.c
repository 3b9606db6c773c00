/* A rig that path-traces each photograph, with noise of its own. */
#include "trace/render.h"
#include "rig/rigs.h"
#include "rig/simulated.h"

enum { DEFAULT_SPP = 16 };

typedef struct {
    SimulatedRig simulated;
    const World *world;
    lumat_capture_opts opts;
} RenderRig;

static Image *perfect(Context *ctx, const SimulatedRig *simulated, const Image *pattern,
                      uint32_t shot) {
    const RenderRig *own = (const RenderRig *)simulated;
    lumat_render_opts opts = {.sampling = own->opts.sampling,
                              .camera = own->opts.camera,
                              .projector = own->opts.projector,
                              .pattern = pattern};
    opts.sampling.seed = opts.sampling.seed * 0x9E3779B1u + shot;
    return render_in_boxes(ctx, own->world, &opts);
}

static void release(Rig *rig) { free(rig); }

Rig *render_rig(Context *ctx, const World *world, const lumat_capture_opts *opts,
                const lumat_device_opts *devices) {
    const Projector *projector = scene_only_projector(ctx, world->scene);
    SCOPED_MEMORY RenderRig *own =
        projector && check_faults(ctx, devices) ? allocate(ctx, 1, sizeof(RenderRig)) : NULL;
    Pinhole camera, beam;
    if (!own || !lens_pinhole(ctx, &world->scene->camera, opts->camera, &camera) ||
        !lens_pinhole(ctx, &projector->lens, opts->projector, &beam))
        return NULL;
    *own = (RenderRig){{.rig.free = release,
                        .perfect = perfect,
                        .camera = device_as_filed(world, camera),
                        .projector = device_as_filed(world, beam),
                        .faults = *devices},
                       world,
                       *opts};
    if (opts->sampling.spp == 0)
        own->opts.sampling.spp = DEFAULT_SPP;
    return simulated_rig_open(ctx, &own->simulated) ? (Rig *)TAKE(own) : NULL;
}
