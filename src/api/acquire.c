#include "acquire/acquire.h"
#include "acquire/rig/rigs.h"
#include "api/call.h"
#include "relight/shot/open_file.h"

void lumat_rig_free(lumat_rig *rig) { rig_release(&rig); }

lumat_status lumat_rig_of_function(lumat_context *ctx, lumat_size projector, lumat_shoot_fn shoot,
                                   void *user, lumat_rig **rig) {
    return DELIVER(ctx, rig, function_rig(ctx, projector, shoot, user));
}

uint64_t lumat_rig_photograph_number(const lumat_rig *rig) { return rig->asked_for; }

lumat_status lumat_rig_of_command(lumat_context *ctx, lumat_size projector, const char *command,
                                  const char *folder, const lumat_command_opts *opts,
                                  lumat_rig **rig) {
    lumat_command_opts known;
    if (!READ_OPTIONS(ctx, opts, &known))
        return ctx->status;
    return DELIVER(ctx, rig, command_rig(ctx, projector, command, folder, known.keep));
}

lumat_status lumat_rig_of_photos(lumat_context *ctx, lumat_size projector, const char *folder,
                                 const lumat_photos_opts *opts, lumat_rig **rig) {
    lumat_photos_opts known;
    if (!READ_OPTIONS(ctx, opts, &known))
        return ctx->status;
    return DELIVER(ctx, rig, photos_rig(ctx, projector, folder, &known));
}

lumat_status lumat_rig_of_transport(lumat_context *ctx, const lumat_transport *transport,
                                    const lumat_device_opts *devices, lumat_rig **rig) {
    lumat_device_opts faults;
    if (!READ_OPTIONS(ctx, devices, &faults) || !check_usable(ctx, transport, LUMAT_KIND_PROJECTOR))
        return ctx->status;
    return DELIVER(ctx, rig, matrix_rig(ctx, &transport->projector, &faults));
}

lumat_status lumat_rig_of_traced_scene(lumat_context *ctx, const lumat_scene *scene,
                                       const lumat_capture_opts *opts,
                                       const lumat_device_opts *devices, lumat_rig **rig) {
    lumat_capture_opts known;
    lumat_device_opts faults;
    if (!READ_OPTIONS(ctx, opts, &known) || !READ_OPTIONS(ctx, devices, &faults))
        return ctx->status;
    return DELIVER(ctx, rig, traced_matrix_rig(ctx, scene, &known, &faults));
}

lumat_status lumat_rig_of_rendered_scene(lumat_context *ctx, const lumat_scene *scene,
                                         const lumat_capture_opts *opts,
                                         const lumat_device_opts *devices, lumat_rig **rig) {
    lumat_capture_opts known;
    lumat_device_opts faults;
    if (!READ_OPTIONS(ctx, opts, &known) || !READ_OPTIONS(ctx, devices, &faults))
        return ctx->status;
    return DELIVER(ctx, rig, render_rig(ctx, scene, &known, &faults));
}

bool lumat_method_describe(uint32_t index, lumat_method_info *info) {
    const Method *method = method_at(index);
    if (!method)
        return false;
    const lumat_method_info known = {.name = method->name,
                                     .is_default = method->is_default,
                                     .has_slides = method->draw != NULL,
                                     .has_threshold = method->has_threshold,
                                     .has_budget = method->most_photographs > 0};
    write_result(info, &known, sizeof known);
    return true;
}

lumat_status lumat_acquire(lumat_context *ctx, lumat_rig *rig, const lumat_acquire_opts *opts,
                           const char *path) {
    lumat_acquire_opts known;
    return status_of(ctx, READ_OPTIONS(ctx, opts, &known) && acquire(ctx, rig, &known, path));
}

lumat_status lumat_write_slides(lumat_context *ctx, const lumat_acquire_opts *opts,
                                lumat_size projector, const char *folder, uint64_t *count) {
    lumat_acquire_opts known;
    Plan plan;
    return status_of(ctx,
                     READ_OPTIONS(ctx, opts, &known) &&
                         make_plan(ctx, find_method(ctx, known.method), &known, projector, &plan) &&
                         write_slides(ctx, &plan, folder, count));
}
