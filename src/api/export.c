#include "api/call.h"
#include "api/transport.h"
#include "export/basis.h"
#include "export/nuke.h"

static bool check_export(Context *ctx, const lumat_transport *transport,
                         const lumat_export_opts *opts) {
    if (transport->kind != LUMAT_KIND_STAGE)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s: this is a projector's capture; only a light stage can be exported",
                    transport->file.path);
    return check_turn(ctx, opts->rotate) &&
           (!opts->weights ||
            check_weights(ctx, transport, opts->weights, transport->dome->lights)) &&
           container_verify(ctx, &transport->file);
}

lumat_status lumat_export(lumat_context *ctx, const lumat_transport *transport,
                          const lumat_export_opts *opts, const char *folder) {
    lumat_export_opts known;
    SCOPED(export_folder_discard) ExportFolder target = {0};
    return status_of(
        ctx,
        READ_OPTIONS(ctx, opts, &known) && check_export(ctx, transport, &known) &&
            export_folder_open(ctx, folder, transport->dome->lights, &target) &&
            export_basis(ctx, &transport->stage, transport->dome, known.half, target.unfinished) &&
            (!known.nuke || export_nuke_script(ctx, &transport->stage, &known, &target)) &&
            container_is_unchanged(ctx, &transport->file) && export_folder_commit(ctx, &target));
}
