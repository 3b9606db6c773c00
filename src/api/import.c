#include "dome/import.h"
#include "api/call.h"
#include "dome/light_file.h"

lumat_status lumat_import(lumat_context *ctx, const char *source, const lumat_import_opts *opts,
                          const char *path) {
    lumat_import_opts known;
    return status_of(ctx,
                     READ_OPTIONS(ctx, opts, &known) && import_stage(ctx, source, &known, path));
}

lumat_status lumat_dome_write(lumat_context *ctx, const lumat_dome *dome, const char *names,
                              const char *path) {
    return status_of(ctx, light_file_write(ctx, dome, names ? names : "light_####.exr", path));
}
