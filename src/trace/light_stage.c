/* All lights share the camera's walks. Their vertices wait in groups, so that the shadow rays to
 * each light leave as one packet of parallel rays. */
#include "trace/light_stage.h"

#include "dome/dome.h"
#include "trace/walk.h"
#include "transport/stage_write.h"

enum { DEFAULT_SPP = 16 };

typedef struct {
    const World *world;
    const Dome *dome;
    Pinhole camera;
    Sampling sampling;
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
} Group;

static void light_group(const Stage *stage, Group *group) {
    for (size_t light = 0; light < stage->dome->lights && group->count > 0; light++) {
        const Vec3 direction = dome_direction(stage->dome, light);
        Vec3 origins[PACKET_RAYS] = {0};
        unsigned lit = 0;
        for (unsigned k = 0; k < group->count; k++) {
            const Vertex *vertex = &group->vertices[k];
            origins[k] = clear_of(&vertex->point, direction);
            lit |= (unsigned)(dot(direction, vertex->bsdf.frame.n) > 0) << k;
        }
        for (lit = lit ? open_to_sky(stage->world, origins, direction, lit) : 0; lit;
             lit &= lit - 1) {
            const Vertex *vertex = &group->vertices[__builtin_ctz(lit)];
            const Scattering scattering = bsdf_towards(&vertex->bsdf, direction);
            vertex->sums[light] += vertex->beta * scattering.f * scattering.cosine;
        }
    }
    group->count = 0;
}

/* First vertices lie close together, so they have a group to themselves. Returns the alpha. */
static float trace_pixel(const Stage *stage, size_t pixel, Rgb *sums, Group groups[2]) {
    const Sampling *sampling = &stage->sampling;
    uint32_t covered = 0;
    for (uint32_t sample = 0; sample < sampling->spp; sample++) {
        Walk walk;
        walk_start(&walk, stage->world, &stage->camera, pixel,
                   sampler_at(sampling->seed, STREAM_CAMERA, pixel, sample), false);
        while (walk_advance(&walk) && walk.vertices < sampling->max_depth) {
            Group *group = &groups[walk.vertices > 1];
            if (!lobes_only_delta(&walk.bsdf.lobes))
                group->vertices[group->count++] = (Vertex){walk.bsdf, walk.point, walk.beta, sums};
            if (group->count == PACKET_RAYS)
                light_group(stage, group);
            if (walk.vertices >= sampling->max_depth - 1 || !walk_bounce(&walk))
                break;
        }
        covered += walk.vertices > 0;
    }
    return (float)covered / (float)sampling->spp;
}

static bool trace_tile(Context *ctx, const void *source, Tile *tile) {
    const Stage *stage = source;
    const size_t lights = stage->dome->lights;
    SCOPED_MEMORY Rgb *sums = allocate(ctx, TILE_PIXELS * lights, sizeof(Rgb));
    if (!sums)
        return false;
    Group groups[2];
    groups[0].count = groups[1].count = 0;
    const Window window = tile->window;
    for (size_t y = 0; y < window.height; y++)
        for (size_t x = 0; x < window.width; x++) {
            const size_t pixel = (window.y + y) * stage->camera.size.width + window.x + x,
                         at = y * TILE_SIDE + x;
            tile->alpha[at] = trace_pixel(stage, pixel, sums + at * lights, groups);
        }
    light_group(stage, &groups[0]);
    light_group(stage, &groups[1]);

    /* Light i has irradiance Omega_i, so that all together are a white dome. */
    for (size_t light = 0; light < lights; light++) {
        const float gain = (float)(stage->dome->solid_angles[light] / stage->sampling.spp);
        for (size_t at = 0; at < TILE_PIXELS; at++)
            for (size_t c = 0; c < 3; c++)
                tile->basis[light * TILE_VALUES + c * TILE_PIXELS + at] =
                    gain * sums[at * lights + light][c];
    }
    return true;
}

bool trace_stage(Context *ctx, const World *world, const lumat_stage_opts *opts, const char *path) {
    SCOPED(dome_release)
    Dome *dome = dome_geodesic(ctx, opts->lights ? opts->lights : DEFAULT_LIGHTS);
    Stage stage = {.world = world, .dome = dome};
    if (!dome || !world_sampling(ctx, world, opts->sampling, DEFAULT_SPP, &stage.sampling) ||
        !lens_pinhole(ctx, &world->scene->camera, opts->size, &stage.camera))
        return false;

    const StageSetup setup = {.camera = device_as_filed(world, stage.camera),
                              .provenance = {"trace", stage.sampling.spp, stage.sampling.seed,
                                             depth_as_filed(&stage.sampling)},
                              .lights = dome->lights,
                              .triangle_count = dome->triangle_count,
                              .directions = dome->directions,
                              .triangles = dome->triangles};
    SCOPED(stage_writer_discard) StageWriter writer = {0};
    return stage_writer_open(ctx, path, &setup, &writer) &&
           stage_writer_add(ctx, &writer, tile_count(stage.camera.size), trace_tile, &stage,
                            (Progress){"Lighting the stage", 0, 1}) &&
           stage_writer_commit(ctx, &writer);
}
