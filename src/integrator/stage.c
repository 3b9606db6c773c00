#include "integrator/stage.h"

#include "integrator/gbuffer.h"
#include "integrator/stage_tile.h"
#include "transport/stage_resume.h"

enum { DEFAULT_SPP = 16 };

/* Checks that there is room for the tiles that remain, from rays through some of them. */
static bool expect_tiles(Context *ctx, const Stage *stage, const StageWriter *writer) {
    enum { PROBES = 4096 };
    const Size size = stage->camera.size;
    const size_t left = tile_count(size) - writer->next_tile, count = min_size(left, PROBES);
    uint32_t pixels[PROBES];
    for (size_t k = 0; k < count; k++) {
        const Window window = tile_window(size, writer->next_tile + k * left / count);
        pixels[k] = window.y * size.width + window.x;
    }
    SCOPED_MEMORY Probe *probes = allocate(ctx, count, sizeof(Probe));
    if (!probes ||
        !probe_pixels(ctx, &(Probing){stage->world, &stage->camera, pixels, count, 1}, probes))
        return false;
    double tiles = 0;
    for (size_t k = 0; k < count; k++)
        tiles += probes[k].distance > 0 ? (double)left / (double)count : 0;
    return stage_writer_expect(ctx, writer, tiles / fmax(writer->shard.count, 1));
}

bool trace_stage(Context *ctx, const World *world, const lumat_stage_opts *opts, const char *path) {
    SCOPED(dome_release)
    Dome *dome = dome_geodesic(ctx, opts->lights ? opts->lights : DEFAULT_LIGHTS);
    Stage stage = {.world = world, .dome = dome, .soft = opts->soft};
    if (!dome || !world_sampling(ctx, world, opts->sampling, DEFAULT_SPP, &stage.sampling) ||
        !lens_pinhole(ctx, &world->scene->camera, opts->size, &stage.camera))
        return false;

    const Provenance provenance = {"trace", stage.sampling.spp, stage.sampling.seed,
                                   depth_as_filed(&stage.sampling), .soft_lights = stage.soft};
    const StageSetup setup = stage_of_dome(dome, device_as_filed(world, stage.camera), provenance);
    SCOPED(stage_writer_discard) StageWriter writer = {0};
    if (!world_shard(ctx, world, opts->shard, &writer.shard))
        return false;
    const Size size = stage.camera.size;
    const uint64_t job = JOB_KEY(world_job(&writer.shard, &stage.sampling), size.width, size.height,
                                 dome->lights, stage.soft);
    if (!stage_writer_resume(ctx, path, &setup, job, &writer) ||
        !expect_tiles(ctx, &stage, &writer))
        return false;
    const size_t tiles = tile_count(size);
    return stage_writer_add(
               ctx, &writer, tiles - writer.next_tile, FOR_ISA(world->isa, trace_stage_tile),
               &stage,
               (Progress){"Lighting the stage", (double)writer.next_tile / (double)tiles, 1}) &&
           stage_writer_commit(ctx, &writer);
}
