#include "trace/stage/stage.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/os/folder.h"
#include "scene/archive/archive.h"
#include "trace/path/gbuffer.h"
#include "transport/compress/rank_solver.h"
#include "transport/writer/stage_write.h"

enum { LEAST_SPP = 16, LEAST_SPP_OF_WALKS = 64, MOST_SPP = 128, MEGAPIXEL = 1 << 20 };

/* The filter spans pixels, so a small picture needs more paths for the same blur in the scene. */
uint32_t stage_default_spp(const World *world, Size size) {
    uint32_t spp = world->bsdf_flags & BSDF_WALKS ? LEAST_SPP_OF_WALKS : LEAST_SPP;
    for (size_t pixels = pixel_count(size); spp < MOST_SPP && 2 * pixels < MEGAPIXEL; pixels *= 4)
        spp *= 2;
    return spp;
}

typedef struct {
    uint64_t job, stage;
} Record;

static Record record_of(uint64_t job, const char *stage) {
    return (Record){job, file_stamp(stage)};
}

/* The record is of this job, and the stage has not changed since. */
static bool stage_is_recorded(const char *record, uint64_t job, const char *stage) {
    SCOPED(file_unmap) Bytes bytes = {0};
    const Record expected = record_of(job, stage);
    return file_map(&(Context){0}, record, &bytes) && bytes.size == sizeof expected &&
           memcmp(bytes.data, &expected, sizeof expected) == 0;
}

/* A small file that says which job made a finished stage, so that a sequence can skip it. */
static bool stage_record(Context *ctx, const char *record, uint64_t job, const char *stage) {
    SCOPED(output_discard) Output output = {0};
    const Record made = record_of(job, stage);
    return output_open(ctx, record, &output) && output_write(ctx, &output, &made, sizeof made) &&
           output_commit(ctx, &output);
}

/* `from` is an earlier output, which the context would not take as an input. */
static bool copy_stage(Context *ctx, const char *from, const char *to) {
    SCOPED(file_unmap) Bytes bytes = {0};
    SCOPED(output_discard) Output output = {0};
    Context reading = {0};
    if (!file_map(&reading, from, &bytes))
        return fail(ctx, reading.status, "%s", reading.message);
    return output_open(ctx, to, &output) && output_write(ctx, &output, bytes.data, bytes.size) &&
           output_commit(ctx, &output);
}

/* Checks that there is room for the tiles that remain, from rays through some of them. */
static bool expect_tiles(Context *ctx, const Stage *stage, const StageWriter *writer) {
    enum { SAMPLES = 4096 };
    const Size size = stage->camera.size;
    const size_t first = first_tile_of(writer->grid, writer->stored_blocks);
    const size_t left = tile_count(size) - first, count = min_size(left, SAMPLES);
    uint32_t pixels[SAMPLES];
    for (size_t k = 0; k < count; k++) {
        const Window window = tile_window(size, first + k * left / count);
        pixels[k] = window.y * size.width + window.x;
    }
    SCOPED_MEMORY SurfaceSample *samples = allocate(ctx, count, sizeof(SurfaceSample));
    if (!samples ||
        !sample_surfaces(ctx, &(SurfaceSampling){stage->world, &stage->camera, pixels, count, 1},
                         samples))
        return false;
    double tiles = 0;
    for (size_t k = 0; k < count; k++)
        tiles += samples[k].distance > 0 ? (double)left / (double)count : 0;
    return stage_writer_expect(ctx, writer, tiles / fmax(writer->shard.count, 1));
}

static bool write_stage(Context *ctx, const Stage *stage, const StageSetup *setup,
                        const lumat_stage_opts *opts, const char *path) {
    const Size size = stage->camera.size;
    Stage thumbnail = *stage;
    thumbnail.fine = NULL;
    SCOPED(pilot_free) Pilot pilot = {opts->psnr, PILOT_BYTES, &thumbnail};
    SCOPED(stage_writer_discard)
    StageWriter writer = {block_grid(size, setup->lights).block,
                          .pilot = opts->psnr > 0 ? &pilot : NULL};
    if (!lens_pinhole(ctx, &stage->world->scene->camera, pilot_thumbnail_size(&pilot, setup),
                      &thumbnail.camera) ||
        !world_shard(ctx, stage->world, opts->shard, &writer.shard))
        return false;
    const uint64_t job =
        JOB_KEY(world_job(&writer.shard, &stage->sampling), size.width, size.height, setup->lights,
                stage->soft, stage->denoise, setup->has_fine, parts_of_setup(setup),
                (uint64_t)(opts->psnr * 1e12));
    if (opts->record && stage_is_recorded(opts->record, job, path))
        return true;
    if (opts->earlier && opts->earlier_record &&
        stage_is_recorded(opts->earlier_record, job, opts->earlier))
        return copy_stage(ctx, opts->earlier, path) &&
               (!opts->record || stage_record(ctx, opts->record, job, path));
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
    SCOPED(dome_release) Dome *fine = dome ? dome_geodesic(ctx, FINE_LIGHTS) : NULL;
    if (!fine || !check_psnr(ctx, opts->psnr) ||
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
    setup.has_fine = !opts->dome_only;
    stage.direct = first_hits_job(world, &stage.camera, &setup, false);
    stage.direct.exits = EXITS_LEFT_OUT, stage.direct.passes = setup.passes;
    uint16_t tour[FINE_LIGHTS];
    dome_tour(fine, tour);
    stage.fine = setup.has_fine ? fine : NULL, stage.tour = tour;
    const bool ok = write_stage(ctx, &stage, &setup, opts, path);
    free((void *)setup.scene.data);
    return ok;
}
