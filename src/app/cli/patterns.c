#include "app/methods.h"
#include "app/report.h"

#include <inttypes.h>
#include <stdio.h>

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (!args->projector.width)
        return misuse("patterns needs --projector WxH");
    if (args->method && !find_method(args->method).name)
        return misuse("%s has no slides; use %s", args->method, list_slide_methods());
    if (args->photographs && !find_method(args->method).has_budget)
        return misuse("--photographs is for --method hadamard");
    uint64_t count;
    if (lumat_write_slides_for(ctx,
                               LUMAT_OPTS(lumat_acquire_opts, .method = args->method,
                                          .window = args->window, .photographs = args->photographs),
                               args->projector, args->output, &count))
        return outcome(ctx, true);
    printf("%s: %" PRIu64 " slides\n", args->output, count);
    return EXIT_OK;
}

const Command PATTERNS_COMMAND = {
    .name = "patterns",
    .usage = "--projector WxH [--method METHOD] -o DIR",
    .summary = "Write the slides to photograph for capture --photos",
    .needs_output = true,
    .only_slide_methods = true,
    .options = " output method projector window photographs ",
    .run = run,
};
