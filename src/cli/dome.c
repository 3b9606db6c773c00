#include "files.h"
#include "report.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(chosen_dome) ChosenDome chosen = {0};
    const Exit status = choose_dome(ctx, args, &chosen);
    return status != EXIT_OK
               ? status
               : outcome(ctx, lumat_dome_write(ctx, chosen.dome, args->names, args->output));
}

const Command DOME_COMMAND = {
    .name = "dome",
    .usage = "[--lights N | --stage FILE.lmt] [--names NAME] -o FILE.lp",
    .summary = "Write a dome's light directions, for another renderer",
    .needs_output = true,
    .options = " output lights stage names ",
    .run = run,
};
