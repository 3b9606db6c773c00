#include "api/call.h"
#include "relight/shot/open_file.h"
#include "trace/projector/accumulator.h"
#include "transport/compress/rank_solver.h"
#include "transport/writer/stage_write.h"

#include <lumat/store.h>

static const double DEFAULT_PSNR = 45;

lumat_status lumat_compress(lumat_context *ctx, const lumat_transport *transport,
                            const lumat_compress_opts *opts, const char *path) {
    lumat_compress_opts known;
    if (!READ_OPTIONS(ctx, opts, &known))
        return ctx->status;
    if (transport->kind != LUMAT_KIND_STAGE || transport->stage.mixes)
        return status_of(
            ctx, fail(ctx, LUMAT_ERROR_ARGUMENT,
                      "%s: this is %s; only an exact light stage can be compressed",
                      transport->file.path,
                      transport->stage.mixes ? "compressed already" : "a projector's capture"));
    return status_of(ctx, check_psnr(ctx, known.psnr) && container_verify(ctx, &transport->file) &&
                              stage_compress(ctx, &transport->stage,
                                             known.psnr > 0 ? known.psnr : DEFAULT_PSNR,
                                             known.dome_only, path));
}

lumat_status lumat_merge(lumat_context *ctx, const char *const *parts, size_t count,
                         const char *path) {
    SCOPED(parts_close) Parts opened = {0};
    if (!parts_open(ctx, parts, count, &opened))
        return ctx->status;
    if (strcmp(container_text(&opened.files[0], "kind"), "stage") == 0)
        return status_of(ctx, stage_merge(ctx, &opened, path));
    SCOPED(writer_discard) Writer writer = {0};
    SCOPED(projector_transport_free) ProjectorTransport T = {0};
    return status_of(ctx, writer_open(ctx, path, &writer) && accumulator_merge(ctx, &opened, &T) &&
                              projector_transport_write(ctx, &writer, &T));
}

lumat_status lumat_shard_of_file(lumat_context *ctx, const char *path, lumat_shard *shard) {
    SCOPED(container_close) Container file = {0};
    if (!container_open(ctx, path, &file))
        return ctx->status;
    const Shard own = shard_of(&file);
    *shard = (lumat_shard){own.index, own.count};
    return LUMAT_OK;
}
