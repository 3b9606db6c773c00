/* A rig that path-traces each photograph, with noise of its own. A long capture keeps them in a
 * journal, so that it can resume. */
#include "trace/render/render.h"
#include "acquire/rig/rigs.h"
#include "acquire/rig/simulated.h"
#include "base/jobs/journal.h"
#include "base/jobs/resumable.h"
#include "trace/path/sampling.h"

#include <xxhash.h>

enum { DEFAULT_SPP = 16 };

typedef struct {
    SimulatedRig simulated;
    const World *world;
    lumat_capture_opts opts;
    Journal journal;
    Pace pace;
} RenderRig;

/* A record is this, then the pixels. */
typedef struct {
    uint64_t request, pattern;
} Label;

static size_t bytes_of(const Image *image) {
    return pixel_count(image->size) * image->channels * sizeof(float);
}

static Image *trace(Context *ctx, const RenderRig *own, const Image *pattern, uint32_t request) {
    lumat_render_opts opts = {.sampling = own->opts.sampling,
                              .camera = own->opts.camera,
                              .projector = own->opts.projector,
                              .pattern = pattern};
    opts.sampling.seed = opts.sampling.seed * 0x9E3779B1u + request;
    return render_in_boxes(ctx, own->world, &opts);
}

static Image *perfect(Context *ctx, SimulatedRig *simulated, const Image *pattern,
                      uint32_t request) {
    RenderRig *own = (RenderRig *)simulated;
    const Label label = {request, XXH3_64bits(pattern->pixels, bytes_of(pattern))};
    size_t size = 0;
    SCOPED_MEMORY Label *kept = journal_peek(&own->journal, &size);
    if (kept && size == sizeof label + pixel_count(simulated->camera.size) * sizeof(float[3]) &&
        memcmp(kept, &label, sizeof label) == 0) {
        Image *photo = image_new(ctx, simulated->camera.size, 3);
        if (photo)
            memcpy(photo->pixels, kept + 1, bytes_of(photo));
        if (own->journal.end == 0)
            warn(ctx, "%s: resuming an interrupted job", own->journal.path);
        journal_accept(&own->journal, size);
        return photo;
    }
    SCOPED_IMAGE Image *photo = trace(ctx, own, pattern, request);
    const bool comes_later =
        kept && kept->request > request; /* The first few were too quick to keep. */
    if (!photo || !own->journal.path || comes_later ||
        !(own->journal.stream || pace_is_due(&own->pace, true)))
        return TAKE(photo);
    const Bytes pieces[] = {{(const uint8_t *)&label, sizeof label},
                            {(const uint8_t *)photo->pixels, bytes_of(photo)}};
    return journal_append(ctx, &own->journal, pieces, COUNT_OF(pieces)) ? TAKE(photo) : NULL;
}

static void finish(Context *ctx, Rig *rig, Outcome outcome) {
    (void)ctx;
    if (outcome >= STORED_THOUGH_FAILED)
        journal_remove(&((RenderRig *)rig)->journal);
}

static void release(Rig *rig) {
    simulated_rig_close((SimulatedRig *)rig);
    journal_close(&((RenderRig *)rig)->journal);
    free(rig);
}

static bool open_journal(Context *ctx, RenderRig *own) {
    const Size camera = own->simulated.camera.size, projector = own->simulated.projector.size;
    Shard whole;
    Sampling sampling;
    return world_shard(ctx, own->world, (lumat_shard){0}, &whole) &&
           world_sampling(ctx, own->world, own->opts.sampling, DEFAULT_SPP, &sampling) &&
           journal_open(ctx, own->opts.resume,
                        JOB_KEY(world_job(&whole, &sampling), camera.width, camera.height,
                                projector.width, projector.height),
                        &own->journal);
}

Rig *render_rig(Context *ctx, const World *world, const lumat_capture_opts *opts,
                const lumat_device_opts *devices) {
    RenderRig *own = check_faults(ctx, devices) ? allocate(ctx, 1, sizeof(RenderRig)) : NULL;
    if (!own)
        return NULL;
    *own = (RenderRig){{.rig = {.begin = simulated_rig_begin, .finish = finish, .free = release},
                        .perfect = perfect,
                        .faults = *devices},
                       world,
                       *opts,
                       .pace = pace_start()};
    SCOPED(rig_release) Rig *rig = &own->simulated.rig;
    if (opts->sampling.spp == 0)
        own->opts.sampling.spp = DEFAULT_SPP;
    return simulated_rig_place_in(ctx, &own->simulated, world, opts) &&
                   (!opts->resume || open_journal(ctx, own))
               ? TAKE(rig)
               : NULL;
}
