#include "files.h"
#include "report.h"

#include <string.h>

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (args->method && strcmp(args->method, "trace") != 0)
        return misuse("--method must be trace, not \"%s\"", args->method);
    OWNED(scene) lumat_scene *scene = NULL;
    return outcome(
        ctx, open_scene(ctx, args, &scene) ||
                 lumat_capture(ctx, scene,
                               LUMAT_OPTS(lumat_capture_opts, .sampling = args->sampling,
                                          .camera = args->camera, .projector = args->projector),
                               args->output));
}

const Command CAPTURE_COMMAND = {
    .name = "capture",
    .usage = "SCENE [--camera WxH] [--projector WxH] -o FILE.lmt",
    .summary = "Find T from a projector's pixels to a camera's",
    .operand_count = 1,
    .needs_output = true,
    .options = " output method camera projector " TRACING_OPTIONS,
    .run = run,
};
