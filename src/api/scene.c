#include "api/call.h"
#include "lighting/recipe.h"
#include "scene/mitsuba/elements.h"
#include "scene/open/load.h"
#include "trace/bsdf/material.h"
#include "trace/light/read.h"
#include "trace/projector/capture.h"
#include "trace/render/render.h"
#include "trace/stage/stage.h"

static Emitter area_emitter(uint32_t shape) { return (Emitter){EMITTER_AREA, shape, IDENTITY}; }

static const Plugins PLUGINS = {read_bsdf,        default_bsdf, read_emitter, import_material,
                                constant_emitter, area_emitter, lamp_emitter, read_material_file};

static World *open_world(Context *ctx, const char *name, const lumat_scene_opts *opts,
                         const Scene *earlier) {
    lumat_scene_opts known;
    SCOPED(scene_release)
    Scene *loaded =
        READ_OPTIONS(ctx, opts, &known) ? scene_load(ctx, name, &known, &PLUGINS, earlier) : NULL;
    return loaded && check_attributes(ctx, loaded) ? world_new(ctx, TAKE(loaded)) : NULL;
}

lumat_status lumat_scene_open(lumat_context *ctx, const char *name, const lumat_scene_opts *opts,
                              lumat_scene **scene) {
    return DELIVER(ctx, scene, open_world(ctx, name, opts, NULL));
}

lumat_status lumat_scene_reload(lumat_context *ctx, lumat_scene *scene, const char *name,
                                const lumat_scene_opts *opts) {
    SCOPED(world_release) World *other = open_world(ctx, name, opts, scene->scene);
    if (!other)
        return ctx->status;
    const World earlier = *scene;
    *scene = *other, *other = earlier;
    scene->scene->lender = NULL, other->scene->lender = scene->scene;
    return LUMAT_OK;
}

void lumat_scene_free(lumat_scene *scene) { world_free(scene); }

lumat_status lumat_render(lumat_context *ctx, const lumat_scene *scene,
                          const lumat_render_opts *opts, lumat_image **picture) {
    lumat_render_opts known;
    Lighting lighting;
    if (!READ_OPTIONS(ctx, opts, &known) ||
        (known.lighting &&
         !recipe_resolve(ctx, known.lighting, scene->scene->primaries, &lighting)))
        return ctx->status;
    const Progress progress = {"Rendering", 0, 1};
    return DELIVER(ctx, picture,
                   known.lighting ? render_under(ctx, scene, &lighting, &known, progress)
                                  : render(ctx, scene, &known, NULL, progress));
}

lumat_status lumat_capture(lumat_context *ctx, const lumat_scene *scene,
                           const lumat_capture_opts *opts, const char *path) {
    lumat_capture_opts known;
    return status_of(ctx,
                     READ_OPTIONS(ctx, opts, &known) && trace_to_file(ctx, scene, &known, path));
}

lumat_status lumat_stage(lumat_context *ctx, const lumat_scene *scene, const lumat_stage_opts *opts,
                         const char *path) {
    lumat_stage_opts known;
    return status_of(ctx, READ_OPTIONS(ctx, opts, &known) && trace_stage(ctx, scene, &known, path));
}
