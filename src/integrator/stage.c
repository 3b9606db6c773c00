/* All lights share the camera's paths. Their vertices wait in groups, so that the shadow rays to
 * each light leave as one packet of parallel rays. */
#include "integrator/stage.h"

#include "integrator/soft_light.h"
#include "transport/stage_resume.h"

enum { DEFAULT_SPP = 16 };

typedef struct {
    const World *world;
    const Dome *dome;
    Pinhole camera;
    Sampling sampling;
    bool soft;
} Stage;

typedef struct {
    Bsdf bsdf;
    SurfacePoint point;
    Rgb beta;
    Rgb *sums; /* Its pixel's, one for each light. */
} Vertex;

typedef struct {
    Vertex vertices[PACKET_RAYS];
    unsigned count;
    uint32_t sample; /* Under soft lights, all its vertices belong to this one. */
} Group;

/* Bit k is set if vertex k faces the direction, and nothing is in the way. */
static unsigned lit_from(const Stage *stage, const Group *group, Vec3 direction) {
    Vec3 origins[PACKET_RAYS] = {0};
    unsigned facing = 0;
    for (unsigned k = 0; k < group->count; k++) {
        const Vertex *vertex = &group->vertices[k];
        origins[k] = clear_of(&vertex->point, direction);
        facing |= (unsigned)(dot(direction, vertex->bsdf.frame.n) > 0) << k;
    }
    return facing ? open_to_sky(stage->world, origins, direction, facing) : 0;
}

static void light_by_points(const Stage *stage, const Group *group) {
    for (size_t light = 0; light < stage->dome->lights; light++) {
        const Vec3 direction = dome_direction(stage->dome, light);
        for (unsigned lit = lit_from(stage, group, direction); lit; lit &= lit - 1) {
            const Vertex *vertex = &group->vertices[__builtin_ctz(lit)];
            const Scattering scattering = bsdf_towards(&vertex->bsdf, direction);
            vertex->sums[light] += vertex->beta * scattering.f * scattering.cosine;
        }
    }
}

static void light_softly(const Stage *stage, const Group *group) {
    for (size_t triangle = 0; triangle < stage->dome->triangle_count; triangle++) {
        const SoftRay ray =
            soft_ray_into(stage->dome, triangle, stage->sampling.seed, group->sample);
        for (unsigned lit = lit_from(stage, group, ray.direction); lit; lit &= lit - 1) {
            const Vertex *vertex = &group->vertices[__builtin_ctz(lit)];
            const Scattering scattering = bsdf_towards(&vertex->bsdf, ray.direction);
            soft_light_aimed(&ray, vertex->beta * scattering.f * scattering.cosine, scattering.pdf,
                             vertex->sums);
        }
    }
}

static void light_group(const Stage *stage, Group *group) {
    if (group->count > 0)
        (stage->soft ? light_softly : light_by_points)(stage, group);
    group->count = 0;
}

/* First vertices lie close together, so they have a group to themselves. True if it met any. */
static bool trace_sample(const Stage *stage, size_t pixel, uint32_t sample, Rgb *sums,
                         Group groups[2]) {
    const int32_t max_depth = stage->sampling.max_depth;
    const int32_t last_vertex = stage->soft ? max_depth : max_depth - 1;
    Path path;
    path_start(&path, stage->world, &stage->camera, pixel,
               sampler_at(stage->sampling.seed, STREAM_CAMERA, pixel, sample), false);
    while (path_advance(&path)) {
        if (path.vertices >= max_depth)
            return true;
        Group *group = &groups[path.vertices > 1];
        group->sample = sample;
        if (!lobes_only_delta(&path.bsdf.lobes))
            group->vertices[group->count++] = (Vertex){path.bsdf, path.point, path.beta, sums};
        if (group->count == PACKET_RAYS)
            light_group(stage, group);
        if (path.vertices >= last_vertex || !path_bounce(&path))
            return true;
    }
    if (stage->soft && path.vertices > 0)
        soft_light_met(stage->dome, &path, sums);
    return path.vertices > 0;
}

/* Traces `count` samples of each pixel, from `first` on, and counts in alpha those that hit. */
static void trace_samples(const Stage *stage, uint32_t first, uint32_t count, Rgb *sums,
                          Tile *tile) {
    Group groups[2];
    groups[0].count = groups[1].count = 0;
    const Window window = tile->window;
    for (size_t y = 0; y < window.height; y++)
        for (size_t x = 0; x < window.width; x++) {
            const size_t pixel = (window.y + y) * stage->camera.size.width + window.x + x,
                         at = y * TILE_SIDE + x;
            for (uint32_t sample = first; sample < first + count; sample++)
                tile->alpha[at] +=
                    trace_sample(stage, pixel, sample, sums + at * stage->dome->lights, groups);
        }
    light_group(stage, &groups[0]);
    light_group(stage, &groups[1]);
}

static bool trace_tile(Context *ctx, const void *source, Tile *tile) {
    const Stage *stage = source;
    const size_t lights = stage->dome->lights;
    const uint32_t spp = stage->sampling.spp, at_once = stage->soft ? 1 : spp;
    SCOPED_MEMORY Rgb *sums = allocate(ctx, TILE_PIXELS * lights, sizeof(Rgb));
    if (!sums)
        return false;
    for (uint32_t first = 0; first < spp; first += at_once)
        trace_samples(stage, first, at_once, sums, tile);
    for (size_t at = 0; at < TILE_PIXELS; at++)
        tile->alpha[at] /= (float)spp;

    /* Light i has irradiance Omega_i, or radiance b_i, so that all together are a white dome. */
    for (size_t light = 0; light < lights; light++) {
        const float gain = (float)((stage->soft ? 1 : stage->dome->solid_angles[light]) / spp);
        for (size_t at = 0; at < TILE_PIXELS; at++)
            for (size_t c = 0; c < 3; c++)
                tile->basis[light * TILE_VALUES + c * TILE_PIXELS + at] =
                    gain * sums[at * lights + light][c];
    }
    return true;
}

/* About how many of the tiles that remain will be stored, from rays through some of them. */
static double tiles_to_store(const Stage *stage, const StageWriter *writer) {
    enum { PROBES = 4096 };
    const Size size = stage->camera.size;
    const size_t left = tile_count(size) - writer->next_tile;
    double hits = 0;
    for (uint32_t k = 0; k < PROBES && left > 0; k++) {
        const Window window = tile_window(size, writer->next_tile + mix_bits(k) % left);
        Path path;
        path_start(&path, stage->world, &stage->camera, (size_t)window.y * size.width + window.x,
                   sampler_at(0, STREAM_GBUFFER, 0, k), false);
        hits += path_advance(&path);
    }
    return hits / PROBES * (double)left / fmax(writer->shard.count, 1);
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
        !stage_writer_expect(ctx, &writer, tiles_to_store(&stage, &writer)))
        return false;
    const size_t tiles = tile_count(size);
    return stage_writer_add(
               ctx, &writer, tiles - writer.next_tile, trace_tile, &stage,
               (Progress){"Lighting the stage", (double)writer.next_tile / (double)tiles, 1}) &&
           stage_writer_commit(ctx, &writer);
}
