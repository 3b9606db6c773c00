#include "app/cli/bus_error.h"
#include "app/options.h"
#include "app/report.h"
#include "app/settings.h"

#include <stdio.h>
#include <string.h>

// clang-format off
static const Command *const COMMANDS[] = {
    &DEMO_COMMAND, &RENDER_COMMAND, &CAPTURE_COMMAND, &PATTERNS_COMMAND, &DUAL_COMMAND,
    &SEPARATE_COMMAND, &COMPENSATE_COMMAND, &STAGE_COMMAND, &DOME_COMMAND, &IMPORT_COMMAND,
    &PANORAMA_COMMAND, &LOCALIZE_COMMAND, &WEIGHTS_COMMAND, &RELIGHT_COMMAND, &VIEW_COMMAND,
    &COMPRESS_COMMAND, &EXPORT_COMMAND, &MERGE_COMMAND, &INFO_COMMAND, &COMPARE_COMMAND, NULL};
// clang-format on

static void print_overview(FILE *stream) {
    fputs("usage: lumat COMMAND [ARGUMENTS]\n\n"
          "Captures a scene's light transport T, and makes new pictures from it.\n\n",
          stream);
    for (const Command *const *command = COMMANDS; *command; command++)
        fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\n\"lumat COMMAND --help\" lists a command's options.\n", stream);
}

static Exit run_command(const Command *command, int argc, char **argv) {
    Arguments args = {0};
    const Parsing parsing = parse_arguments(command, argc, argv, &args);
    if (parsing == ASKED_FOR_HELP)
        print_command_help(command);
    if (parsing != PARSED)
        return parsing == MISUSED ? EXIT_USAGE : EXIT_OK;

    lumat_context *ctx = lumat_context_new();
    if (!ctx)
        return failure("out of memory");
    report_attach(ctx, args.quiet);
    catch_bus_errors();
    Exit status = apply_settings(ctx, command, &args);
    if (status == EXIT_OK)
        status = command->run(ctx, &args);
    lumat_context_free(ctx);
    report_finish();
    return status;
}

static Exit dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    for (const Command *const *command = COMMANDS; *command; command++)
        if (strcmp(argv[1], (*command)->name) == 0)
            return run_command(*command, argc - 1, argv + 1);
    if (strcmp(argv[1], "--version") == 0)
        printf("lumat %s\n", lumat_version());
    else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
             strcmp(argv[1], "help") == 0)
        print_overview(stdout);
    else
        return misuse("\"%s\" is not a command; see lumat --help", argv[1]);
    return EXIT_OK;
}

int main(int argc, char **argv) {
    const Exit status = dispatch(argc, argv);
    return (int)(fflush(stdout) == 0 && !ferror(stdout)
                     ? status
                     : failure("cannot write to standard output"));
}
