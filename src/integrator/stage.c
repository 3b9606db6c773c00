#include "integrator/stage.h"

#include "integrator/gbuffer.h"
#include "integrator/stage_block.h"
#include "integrator/stage_passes.h"
#include "integrator/stage_record.h"
#include "scene/archive.h"
#include "transport/rank_solver.h"
#include "transport/stage_resume.h"

/* Checks that there is room for the tiles that remain, from rays through some of them. */
static bool expect_tiles(Context *ctx, const Stage *stage, const StageWriter *writer) {
    enum { PROBES = 4096 };
    const Size size = stage->camera.size;
    const size_t first = first_tile_of(writer->grid, writer->stored_blocks);
    const size_t left = tile_count(size) - first, count = min_size(left, PROBES);
    uint32_t pixels[PROBES];
    for (size_t k = 0; k < count; k++) {
        const Window window = tile_window(size, first + k * left / count);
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

static bool write_stage(Context *ctx, const Stage *stage, const StageSetup *setup,
                        const lumat_stage_opts *opts, const char *path) {
    const Size size = stage->camera.size;
    Stage thumbnail = *stage;
    SCOPED(pilot_free) Pilot pilot = {opts->psnr, PILOT_BYTES, &thumbnail};
    SCOPED(stage_writer_discard)
    StageWriter writer = {block_grid(size, setup->lights).block,
                          .pilot = opts->psnr > 0 ? &pilot : NULL};
    if (!lens_pinhole(ctx, &stage->world->scene->camera, pilot_thumbnail_size(&pilot, setup),
                      &thumbnail.camera) ||
        !world_shard(ctx, stage->world, opts->shard, &writer.shard))
        return false;
    const uint64_t job = JOB_KEY(world_job(&writer.shard, &stage->sampling), size.width,
                                 size.height, setup->lights, stage->soft, stage->denoise,
                                 opts->dome_only, setup->passes, (uint64_t)(opts->psnr * 1e12));
    if (opts->record && stage_is_recorded(opts->record, job, path))
        return true;
    if (!stage_writer_resume(ctx, path, setup, job, &writer) || !expect_tiles(ctx, stage, &writer))
        return false;
    const size_t blocks = block_count(writer.grid);
    const Progress progress = {"Lighting the stage", (double)writer.next_block / (double)blocks, 1};
    return stage_writer_add(ctx, &writer, blocks - writer.next_block, trace_block_with_passes,
                            stage, progress) &&
           stage_writer_commit(ctx, &writer) &&
           (!opts->record || stage_record(ctx, opts->record, job, path));
}

bool trace_stage(Context *ctx, const World *world, const lumat_stage_opts *opts, const char *path) {
    SCOPED(dome_release)
    Dome *dome = dome_geodesic(ctx, opts->lights ? opts->lights : DEFAULT_LIGHTS);
    Stage stage = {.world = world, .dome = dome, .soft = opts->soft, .denoise = !opts->no_denoise};
    if (!dome || !check_psnr(ctx, opts->psnr) ||
        !lens_pinhole(ctx, &world->scene->camera, opts->size, &stage.camera) ||
        !world_sampling(ctx, world, opts->sampling, stage_default_spp(world, stage.camera.size),
                        &stage.sampling))
        return false;

    const Provenance provenance = {"trace",
                                   stage.sampling.spp,
                                   stage.sampling.seed,
                                   depth_as_filed(&stage.sampling),
                                   .soft_lights = stage.soft,
                                   .denoised = stage.denoise,
                                   .primaries = world->scene->primaries};
    StageSetup setup = stage_of_dome(dome, device_as_filed(world, stage.camera), provenance);
    SCOPED_MEMORY float *bounced_scales = allocate(ctx, dome->lights, sizeof(float));
    if (!bounced_scales || (!opts->dome_only && !scene_pack(ctx, world->scene, &setup.scene)))
        return false;
    for (size_t light = 0; light < dome->lights; light++)
        bounced_scales[light] = (float)(dome->solid_angles[light] / M_PI);
    setup.bounced_scales = bounced_scales;
    setup.has_subsurface = !opts->dome_only && world->bsdf_flags & BSDF_WALKS;
    setup.passes = (opts->passes ? LOBE_PASSES : 0) | (world->scene->ground ? 1 << PASS_GROUND : 0);
    setup.ground_albedo = world->scene->ground_albedo;
    const bool ok = write_stage(ctx, &stage, &setup, opts, path);
    free((void *)setup.scene.data);
    return ok;
}
