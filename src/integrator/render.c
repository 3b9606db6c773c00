#include "integrator/render.h"

#include "integrator/exposure.h"

enum { DEFAULT_SPP = 64 };
static const Size LATLONG_SIZE = {1024, 512};

static bool is_set(Size size) { return size.width > 0 || size.height > 0; }

static bool add_beam(Context *ctx, Exposure *exposure, const Pinhole *device, Rgb scale,
                     const Texture *own_slide, const Image *pattern) {
    const double paths = (double)pixel_count(exposure->camera.size) * exposure->sampling.spp;
    return LIST_PUSH(ctx, &exposure->beams, (Beam){0}) &&
           beam_new(ctx, device, scale, own_slide, pattern, paths,
                    &exposure->beams.items[exposure->beams.count - 1]);
}

/* The projector's lens sees, and the camera's projects, at the projector's scale. */
static bool set_up_swap(Context *ctx, const lumat_render_opts *opts, Exposure *exposure) {
    const Scene *scene = exposure->world->scene;
    const Projector *projector = scene_only_projector(ctx, scene);
    exposure->swapped = true;
    exposure->filter = BOX_FILTER;
    Pinhole lit_from;
    return projector &&
           lens_pinhole(ctx, &projector->lens, is_set(opts->size) ? opts->size : opts->projector,
                        &exposure->camera) &&
           lens_pinhole(ctx, &scene->camera, opts->camera, &lit_from) &&
           add_beam(ctx, exposure, &lit_from, projector->scale, NULL, opts->pattern);
}

static bool set_up_own_lights(Context *ctx, const lumat_render_opts *opts, Exposure *exposure) {
    const Scene *scene = exposure->world->scene;
    if (opts->pattern && !scene_only_projector(ctx, scene))
        return false;
    if (scene->projectors.count == 0 && !scene_has_ambient_light(scene))
        warn(ctx, "%s: the scene has no lights, so the picture is black; give it a panorama",
             scene->name);
    exposure->has_alpha = scene->film_has_alpha;
    for (size_t i = 0; i < scene->projectors.count; i++) {
        const Projector *projector = &scene->projectors.items[i];
        Pinhole device;
        if (!lens_pinhole(ctx, &projector->lens, opts->projector, &device) ||
            !add_beam(ctx, exposure, &device, projector->scale, projector->slide, opts->pattern))
            return false;
    }
    return lights_of_scene(ctx, exposure->world, &exposure->lights);
}

/* A panorama is opaque, and its texels are cells. */
static bool set_up_latlong(Context *ctx, const lumat_render_opts *opts, Exposure *exposure) {
    if (opts->swap)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a lat-long camera cannot be swapped");
    const Scene *scene = exposure->world->scene;
    Pinhole *camera = &exposure->camera;
    if (!lens_pinhole(ctx, &scene->camera, is_set(opts->size) ? opts->size : LATLONG_SIZE, camera))
        return false;
    for (int axis = 0; axis < 3 && opts->at; axis++)
        camera->position[axis] = (float)(opts->at[axis] - scene->origin.at[axis]);
    if (!(length(camera->position) <= 1e10f))
        return fail(ctx, LUMAT_ERROR_LIMIT, "%s: the view is too far from the scene", scene->name);
    exposure->latlong = true;
    exposure->filter = BOX_FILTER;
    const bool ok = opts->panorama
                        ? lights_of_panorama(ctx, opts->panorama, opts->rotate, &exposure->lights)
                        : set_up_own_lights(ctx, opts, exposure);
    exposure->has_alpha = false;
    return ok;
}

static bool set_up(Context *ctx, const lumat_render_opts *opts, Exposure *exposure) {
    if (opts->panorama && (opts->swap || opts->pattern))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "a panorama replaces the projector, so it cannot go with a pattern or a swap");
    if (opts->latlong)
        return set_up_latlong(ctx, opts, exposure);
    if (opts->swap)
        return set_up_swap(ctx, opts, exposure);
    if (!lens_pinhole(ctx, &exposure->world->scene->camera,
                      is_set(opts->size) ? opts->size : opts->camera, &exposure->camera))
        return false;
    if (!opts->panorama)
        return set_up_own_lights(ctx, opts, exposure);
    exposure->hides_sky = exposure->has_alpha = !opts->background;
    return lights_of_panorama(ctx, opts->panorama, opts->rotate, &exposure->lights);
}

static bool prepare(Context *ctx, const lumat_render_opts *opts, Exposure *exposure) {
    return world_sampling(ctx, exposure->world, opts->sampling, DEFAULT_SPP, &exposure->sampling) &&
           set_up(ctx, opts, exposure);
}

Image *render(Context *ctx, const World *world, const lumat_render_opts *opts, Progress progress) {
    SCOPED(exposure_free) Exposure exposure = {.world = world, .filter = world->scene->filter};
    return prepare(ctx, opts, &exposure) ? expose(ctx, &exposure, progress) : NULL;
}

Image *render_in_boxes(Context *ctx, const World *world, const lumat_render_opts *opts) {
    SCOPED(exposure_free) Exposure exposure = {.world = world, .filter = BOX_FILTER};
    if (!prepare(ctx, opts, &exposure))
        return NULL;
    exposure.has_alpha = false;
    return expose(ctx, &exposure, NO_PROGRESS);
}
