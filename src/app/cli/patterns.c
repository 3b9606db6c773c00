#include "app/cli/cli.h"

#include <inttypes.h>
#include <stdio.h>

static Exit run(lumat_context *ctx, const Arguments *args) {
    uint64_t count;
    if (lumat_write_slides(ctx,
                           LUMAT_OPTS(lumat_acquire_opts, .method = text_of(args, "method"),
                                      .window = rect_of(args, "window"),
                                      .photographs = count_of(args, "photographs")),
                           size_of(args, "projector"), text_of(args, "output"), &count))
        return outcome(ctx, true);
    printf("%s: %" PRIu64 " slides\n", text_of(args, "output"), count);
    return EXIT_OK;
}

static const Option OPTIONS[] = {
    OUTPUT("DIR", "the folder to write"),
    {"projector", &SIZE, "WxH", "the projector's pixels", .is_required = true},
    {"method", &CHOICE, .help = "whose slides they are (default: robust)",
     .choices = slide_methods},
    {"window", &RECTANGLE, "X,Y,W,H", "measure only these pixels of the projector"},
    {"photographs", &COUNT, "N", "the most that may be taken", .needs = "BUDGET"},
    {0}};

const Command PATTERNS_COMMAND = {
    .name = "patterns",
    .usage = "--projector WxH [--method METHOD] -o DIR",
    .summary = "Write the slides to photograph for capture --photos",
    .options = OPTIONS,
    .facts = (const Fact[]){{"BUDGET", "--method hadamard or waves", method_has_budget}, {0}},
    .run = run,
};
