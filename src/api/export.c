#include "api/call.h"
#include "export/nuke/nuke.h"
#include "export/web/page.h"
#include "photo/fit/height.h"
#include "photo/fit/reflectance.h"
#include "relight/shot/open_file.h"

static bool check_stage(Context *ctx, const lumat_transport *transport) {
    return transport->kind == LUMAT_KIND_STAGE
               ? check_usable(ctx, transport, LUMAT_KIND_STAGE)
               : fail(ctx, LUMAT_ERROR_ARGUMENT,
                      "%s: this is a projector's capture; only a light stage can be exported",
                      transport->file.path);
}

lumat_status lumat_export(lumat_context *ctx, const lumat_transport *transport,
                          const lumat_export_opts *opts, const char *folder) {
    lumat_export_opts known;
    if (!READ_OPTIONS(ctx, opts, &known) || !check_stage(ctx, transport))
        return ctx->status;
    if (known.shot)
        return status_of(
            ctx, (known.shot->info.transport == transport ||
                  fail(ctx, LUMAT_ERROR_ARGUMENT, "the shot does not start with this stage")) &&
                     export_shot(ctx, known.shot, &known, folder));
    SCOPED(recipe_release) Recipe *dark = known.lighting ? NULL : recipe_new(ctx);
    Recipe *recipe = known.lighting ? known.lighting : dark;
    SCOPED(shot_free) Shot still = {0};
    return status_of(
        ctx, recipe && shot_open(ctx, recipe, &(lumat_shot_opts){.transport = transport}, &still) &&
                 export_shot(ctx, &still, &known, folder));
}

lumat_status lumat_export_traced(lumat_context *ctx, const lumat_transport *transport,
                                 lumat_lighting *lighting, const char *path) {
    SCOPED(loan_end) Loan loan = {0};
    return status_of(ctx, loan_start(ctx, transport, lighting, &loan) &&
                              export_traced(ctx, loan.relighter, &loan.lighting, false, path));
}

lumat_status lumat_normals(lumat_context *ctx, const lumat_transport *transport,
                           lumat_image **normals, lumat_image **map, lumat_image **albedo) {
    Photographed stage = {&transport->stage, transport->dome};
    if (!check_stage(ctx, transport) || !choose_lobes(ctx, &stage))
        return ctx->status;
    if (!has_normals(&stage))
        return status_of(
            ctx, fail(ctx, LUMAT_ERROR_ARGUMENT,
                      "%s: its lights lie in one plane with the subject, so they give no normals",
                      transport->file.path));
    SCOPED_IMAGE Image *vectors = image_new(ctx, stage.T->setup.camera.size, 3);
    SCOPED_IMAGE Image *colours = stage_picture(ctx, transport->light_stage, 3);
    SCOPED_IMAGE Image *coded = NULL;
    if (!vectors || !colours || !find_normals(ctx, &stage, vectors, colours) ||
        (map && !(coded = normal_map(ctx, vectors))) ||
        !container_is_unchanged(ctx, &transport->file))
        return ctx->status;
    vectors->is_data = true;
    if (normals)
        *normals = TAKE(vectors);
    if (map)
        *map = TAKE(coded);
    if (albedo)
        *albedo = TAKE(colours);
    return LUMAT_OK;
}

lumat_status lumat_heights(lumat_context *ctx, const lumat_transport *transport,
                           const lumat_image *normals, lumat_image **heights, lumat_image **map) {
    if (!check_stage(ctx, transport))
        return ctx->status;
    const double pixel_width = transport->stage.setup.provenance.pixel_width;
    SCOPED_IMAGE Image *found =
        integrate_normals(ctx, normals, pixel_width > 0 ? (float)pixel_width : 1);
    if (!found || (map && !(*map = height_map(ctx, found))))
        return ctx->status;
    if (heights)
        *heights = TAKE(found);
    return LUMAT_OK;
}

lumat_status lumat_export_web(lumat_context *ctx, const lumat_transport *transport,
                              const lumat_web_opts *opts, const char *folder) {
    lumat_web_opts known;
    return status_of(ctx, READ_OPTIONS(ctx, opts, &known) && check_stage(ctx, transport) &&
                              export_page(ctx, transport->light_stage, &known, folder));
}
