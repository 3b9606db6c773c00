#include "api/call.h"
#include "api/transport.h"
#include "export/basis.h"
#include "export/nuke.h"

lumat_status lumat_export(lumat_context *ctx, const lumat_transport *transport,
                          const lumat_export_opts *opts, const char *folder) {
    lumat_export_opts known;
    return status_of(
        ctx, READ_OPTIONS(ctx, opts, &known) && check_turn(ctx, known.rotate) &&
                 check_kind(ctx, transport, LUMAT_KIND_STAGE) &&
                 (!known.weights ||
                  check_weights(ctx, transport, known.weights, transport->dome->lights)) &&
                 export_basis(ctx, &transport->stage, transport->dome, known.half, folder) &&
                 (!known.nuke || export_nuke_script(ctx, &transport->stage, &known, folder)));
}
