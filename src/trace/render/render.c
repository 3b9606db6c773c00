#include "trace/render/render.h"

enum { DEFAULT_SPP = 64 };
static const Size LATLONG_SIZE = {1024, 512};

static bool is_set(Size size) { return size.width > 0 || size.height > 0; }

static bool add_beam(Context *ctx, RenderJob *job, const Pinhole *device, Rgb scale,
                     const Texture *own_slide, const Image *pattern) {
    return LIST_PUSH(ctx, &job->beams, (Beam){0}) &&
           beam_new(ctx, device, scale, own_slide, pattern,
                    &job->beams.items[job->beams.count - 1]);
}

/* The projector's lens sees, and the camera's projects, at the projector's scale. */
static bool set_up_swap(Context *ctx, const lumat_render_opts *opts, RenderJob *job) {
    const Scene *scene = job->world->scene;
    const Projector *projector = scene_only_projector(ctx, scene);
    job->swapped = true;
    job->filter = BOX_FILTER;
    Pinhole lit_from;
    return projector &&
           lens_pinhole(ctx, &projector->lens, is_set(opts->size) ? opts->size : opts->projector,
                        &job->camera) &&
           lens_for_dual(ctx, &scene->camera, opts->camera, &lit_from) &&
           add_beam(ctx, job, &lit_from, projector->scale, NULL, opts->pattern);
}

static bool set_up_own_lights(Context *ctx, const lumat_render_opts *opts, RenderJob *job) {
    const Scene *scene = job->world->scene;
    if (opts->pattern && !scene_only_projector(ctx, scene))
        return false;
    if (scene->projectors.count == 0 && scene->emitters.count == 0)
        warn(ctx, "%s: the scene has no lights, so the picture is black; give it a panorama",
             scene->name);
    job->has_alpha = scene->film_has_alpha;
    job->hides_sky = job->hides_lamps = scene->hides_emitters;
    for (size_t i = 0; i < scene->projectors.count; i++) {
        const Projector *projector = &scene->projectors.items[i];
        Pinhole device;
        if (!lens_pinhole(ctx, &projector->lens, opts->projector, &device) ||
            !add_beam(ctx, job, &device, projector->scale, projector->slide, opts->pattern))
            return false;
    }
    return lights_of_scene(ctx, job->world, &job->lights);
}

/* A panorama is opaque, and its texels are cells. */
static bool set_up_latlong(Context *ctx, const lumat_render_opts *opts, RenderJob *job) {
    if (opts->swap)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a lat-long camera cannot be swapped");
    const Scene *scene = job->world->scene;
    Pinhole *camera = &job->camera;
    if (!lens_pinhole(ctx, &scene->camera, is_set(opts->size) ? opts->size : LATLONG_SIZE, camera))
        return false;
    for (int axis = 0; axis < 3 && opts->at; axis++)
        camera->position[axis] = (float)(opts->at[axis] - scene->origin.at[axis]);
    if (!(length(camera->position) <= 1e10f))
        return fail(ctx, LUMAT_ERROR_LIMIT, "%s: the view is too far from the scene", scene->name);
    job->latlong = true;
    job->filter = BOX_FILTER;
    return true;
}

static bool set_up(Context *ctx, const lumat_render_opts *opts, const OtherLights *others,
                   RenderJob *job) {
    if (others && (opts->swap || opts->pattern))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "a lighting replaces the projector, so it cannot go with a pattern or a swap");
    if (opts->swap && !opts->latlong)
        return set_up_swap(ctx, opts, job);
    const Size size = is_set(opts->size) ? opts->size : opts->camera;
    if (!(opts->latlong ? set_up_latlong(ctx, opts, job)
                        : lens_pinhole(ctx, &job->world->scene->camera, size, &job->camera)))
        return false;
    job->hides_sky = job->has_alpha = others && !others->shows_sky && !opts->latlong;
    const bool ok = others
                        ? lights_new(ctx, job->world, others->emitters, others->count, &job->lights)
                        : set_up_own_lights(ctx, opts, job);
    job->has_alpha &= !opts->latlong;
    return ok;
}

static void warn_of_idle_sizes(Context *ctx, const Scene *scene, const lumat_render_opts *opts) {
    const bool sizes_picture = opts->swap ? is_set(opts->projector) : is_set(opts->camera);
    if (sizes_picture && (is_set(opts->size) || opts->latlong))
        warn(ctx, "the %s's size has no effect, since the picture has its own",
             opts->swap ? "projector" : "camera");
    if (is_set(opts->projector) && (opts->lighting || scene->projectors.count == 0))
        warn(ctx, "%s: the projector's size has no effect, since no projector lights it",
             scene->name);
}

static bool prepare(Context *ctx, const lumat_render_opts *opts, const OtherLights *others,
                    RenderJob *job) {
    job->denoise = opts->denoise;
    const Scene *scene = job->world->scene;
    warn_of_idle_sizes(ctx, scene, opts);
    return world_sampling(ctx, job->world, opts->sampling, DEFAULT_SPP, &job->sampling) &&
           set_up(ctx, opts, others, job);
}

Image *render(Context *ctx, const World *world, const lumat_render_opts *opts,
              const OtherLights *others, Progress progress) {
    SCOPED(render_job_free) RenderJob job = {.world = world, .filter = world->scene->filter};
    return prepare(ctx, opts, others, &job)
               ? image_tagged(trace_picture(ctx, &job, progress), world->scene->primaries)
               : NULL;
}

Image *render_in_boxes(Context *ctx, const World *world, const lumat_render_opts *opts) {
    SCOPED(render_job_free) RenderJob job = {.world = world, .filter = BOX_FILTER};
    if (!prepare(ctx, opts, NULL, &job))
        return NULL;
    job.has_alpha = false;
    return trace_picture(ctx, &job, NO_PROGRESS);
}
