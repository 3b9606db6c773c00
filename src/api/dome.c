#include "transport/dome/dome.h"
#include "api/call.h"
#include "base/limits.h"
#include "photo/import.h"
#include "photo/light_file.h"

lumat_status lumat_dome_new(lumat_context *ctx, uint32_t lights, lumat_dome **dome) {
    return DELIVER(ctx, dome, dome_geodesic(ctx, lights ? lights : DEFAULT_LIGHTS));
}

lumat_status lumat_dome_of_triangles(lumat_context *ctx, const float *directions, uint32_t lights,
                                     const uint32_t *corners, uint32_t triangles,
                                     lumat_dome **dome) {
    if (lights > MAX_LIGHTS || triangles == 0 || triangles > 2 * lights)
        return status_of(ctx, fail(ctx, LUMAT_ERROR_ARGUMENT,
                                   "no dome has %u lights in %u triangles", lights, triangles));
    return DELIVER(ctx, dome, dome_new(ctx, directions, lights, corners, triangles));
}

void lumat_dome_free(lumat_dome *dome) { dome_free(dome); }

uint32_t lumat_dome_light_count(const lumat_dome *dome) { return dome->lights; }

void lumat_dome_direction(const lumat_dome *dome, uint32_t light, float direction[3]) {
    store3(direction, dome_direction(dome, light));
}

double lumat_dome_solid_angle(const lumat_dome *dome, uint32_t light) {
    return dome->solid_angles[light];
}

uint32_t lumat_dome_triangle_count(const lumat_dome *dome) { return dome->triangle_count; }

void lumat_dome_triangle(const lumat_dome *dome, uint32_t triangle, uint32_t corners[3]) {
    memcpy(corners, dome->triangles + 3 * (size_t)triangle, 3 * sizeof(uint32_t));
}

lumat_status lumat_dome_map(lumat_context *ctx, const lumat_dome *dome, const lumat_image *panorama,
                            float rotate, lumat_image **map) {
    if (!check_turn(ctx, rotate))
        return ctx->status;
    return DELIVER(ctx, map,
                   image_tagged(dome_map(ctx, dome, panorama, rotate), panorama->primaries));
}

lumat_status lumat_import(lumat_context *ctx, const char *source, const lumat_import_opts *opts,
                          const char *path) {
    lumat_import_opts known;
    return status_of(ctx,
                     READ_OPTIONS(ctx, opts, &known) && import_stage(ctx, source, &known, path));
}

lumat_status lumat_import_images(lumat_context *ctx, const lumat_image *const *images,
                                 const double *directions, size_t count,
                                 const lumat_import_opts *opts, const char *path) {
    lumat_import_opts known;
    return status_of(ctx, READ_OPTIONS(ctx, opts, &known) &&
                              import_images(ctx, images, directions, count, &known, path));
}

lumat_status lumat_sphere_lights(lumat_context *ctx, const char *folder,
                                 const lumat_sphere_opts *opts, const char *path) {
    lumat_sphere_opts known;
    SCOPED(sphere_lights_free) SphereLights lights = {0};
    SCOPED(output_discard) Output output = {0};
    if (!READ_OPTIONS(ctx, opts, &known) || !light_file_open(ctx, path, &output))
        return ctx->status;
    const bool is_found = find_sphere_lights(ctx, folder, &known, &lights);
    if (known.sheet && lights.sheet)
        *known.sheet = TAKE(lights.sheet);
    if (!is_found || !light_file_write_found(ctx, folder, &lights, &output))
        return ctx->status;
    if (known.found)
        memcpy(known.found, lights.circle, sizeof lights.circle);
    return LUMAT_OK;
}

lumat_status lumat_dome_write(lumat_context *ctx, const lumat_dome *dome, const char *names,
                              const char *path) {
    return status_of(ctx, light_file_write(ctx, dome, names ? names : "light_####.exr", path));
}
