/* A lamp has its highlight where the normal lies midway between it and the camera. */
#include "relight/match/match.h"

#include "photo/fit/reflectance.h"

/* The mean normal of a few pixels, so that pores do not throw the lamp about. */
static bool traced_normal(Context *ctx, LightStage stage, lumat_rect around, Vec3 *normal) {
    const World *world = light_stage_world(ctx, &stage);
    const Size size = {around.width, around.height};
    Pinhole camera;
    SCOPED_MEMORY float *values = allocate(ctx, DATA_PASSES * pixel_count(size), sizeof(float[3]));
    if (!world || !values ||
        !lens_pinhole(ctx, &world->scene->camera, stage.T->setup.camera.size, &camera))
        return false;
    Image images[DATA_PASSES], *passes[DATA_PASSES];
    for (DataPass pass = 0; pass < DATA_PASSES; pass++)
        *(passes[pass] = &images[pass]) = (Image){size, 3, values + 3 * pixel_count(size) * pass};
    camera = pinhole_binned(camera, around, 1);
    if (!trace_data_passes(ctx, world, &camera, passes))
        return false;
    for (size_t i = 0; i < pixel_count(size); i++)
        *normal += image_rgb(passes[DATA_NORMAL], i);
    return true;
}

/* By photometric stereo, from those of the pixels that lie in the middle one's tile. */
static bool fitted_normal(Context *ctx, LightStage stage, lumat_rect around, Vec2 film,
                          Vec3 *normal) {
    const Size size = stage.T->setup.camera.size;
    const size_t tile =
        (size_t)film.y / TILE_SIDE * tiles_across(size) + (size_t)film.x / TILE_SIDE;
    const Window window = tile_window(size, tile);
    Photographed photographed = {stage.T, stage.dome};
    SCOPED_MEMORY Plane *photographs = allocate_lines(ctx, stage.dome->lights * sizeof(Plane));
    Reflectance fit;
    size_t k;
    if (!photographs || !stage_verify(ctx, stage.T, MAIN_PARTS) ||
        !choose_lobes(ctx, &photographed))
        return false;
    if (!find_stored(stage.T, tile, &k) || !read_photographs(&photographed, 1, tile, photographs))
        return true;
    if (!fit_reflectance(ctx, shading_of(&photographed), photographs, &fit))
        return false;
    for (uint32_t i = 0; i < TILE_PIXELS; i++)
        if (window.x + i % TILE_SIDE - around.x < around.width &&
            window.y + i / TILE_SIDE - around.y < around.height)
            *normal +=
                half_to_float(stage.T->alpha[k * TILE_PIXELS + i]) * plane_rgb(fit.normal, i);
    return true;
}

bool highlight_direction(Context *ctx, LightStage stage, Vec2 film, Vec3 *direction) {
    const Pinhole *camera = &stage.T->setup.camera;
    const Size size = camera->size;
    Vec3 normal = BLACK;
    if (film.x >= 0 && film.y >= 0 && film.x < (float)size.width && film.y < (float)size.height) {
        const uint32_t reach = (uint32_t)min_size(size.width, size.height) / 256,
                       x = (uint32_t)film.x, y = (uint32_t)film.y;
        lumat_rect around = {x > reach ? x - reach : 0, y > reach ? y - reach : 0};
        around.width = (uint32_t)min_size(x + reach + 1, size.width) - around.x;
        around.height = (uint32_t)min_size(y + reach + 1, size.height) - around.y;
        if (!(stage.world ? traced_normal(ctx, stage, around, &normal)
                          : fitted_normal(ctx, stage, around, film, &normal)))
            return false;
    }
    if (!(length(normal) > 1e-3f))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the point is not on the subject");
    const Vec3 n = normalize(normal),
               view = camera->is_orthographic ? camera->axes.n : pinhole_direction(camera, film);
    *direction = view - 2 * dot(view, n) * n;
    return true;
}
