#include "api/call.h"
#include "base/os/file.h"
#include "image/colour/ocio.h"

#include <omp.h>

const char *lumat_version(void) { return LUMAT_VERSION; }

lumat_context *lumat_context_new(void) { return calloc(1, sizeof(Context)); }

void lumat_context_free(lumat_context *ctx) {
    if (!ctx)
        return;
    claims_free(&ctx->files.claims);
    ocio_view_free(ctx->files.view);
    free(ctx->files.layer);
    free(ctx);
}

void lumat_context_set_threads(lumat_context *ctx, uint32_t threads) { ctx->threads = threads; }

void lumat_context_set_progress(lumat_context *ctx, lumat_progress_fn fn, void *user) {
    ctx->on_progress = fn;
    ctx->progress_user = user;
}

void lumat_context_set_warning(lumat_context *ctx, lumat_warning_fn fn, void *user) {
    ctx->on_warning = fn;
    ctx->warning_user = user;
}

lumat_status lumat_context_claim_output(lumat_context *ctx, const char *path) {
    return status_of(ctx, claim_output(ctx, path));
}

void lumat_rest(void) { omp_pause_resource_all(omp_pause_soft); }

const char *lumat_context_error(const lumat_context *ctx) { return ctx->message; }
