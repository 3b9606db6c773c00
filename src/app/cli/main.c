#include "app/cli/cli.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *job;
    const Command *commands[8];
} JOBS[] = {
    {"To begin", {&DEMO_COMMAND, &RENDER_COMMAND, &VIEW_COMMAND}},
    {"Dual photography",
     {&CAPTURE_COMMAND, &PATTERNS_COMMAND, &DUAL_COMMAND, &SEPARATE_COMMAND, &COMPENSATE_COMMAND}},
    {"Making a light stage", {&STAGE_COMMAND, &IMPORT_COMMAND, &DOME_COMMAND, &COMPRESS_COMMAND}},
    {"Relighting",
     {&RELIGHT_COMMAND, &MATCH_COMMAND, &PANORAMA_COMMAND, &LOCALIZE_COMMAND, &WEIGHTS_COMMAND,
      &EXPORT_COMMAND}},
    {"Files", {&INFO_COMMAND, &MERGE_COMMAND, &COMPARE_COMMAND}}};

enum { JOB_COUNT = sizeof JOBS / sizeof *JOBS };

static void print_overview(FILE *stream) {
    fputs("usage: lumat COMMAND [ARGUMENTS]\n\n"
          "Captures a scene's light transport T, and makes new pictures from it.\n",
          stream);
    for (size_t k = 0; k < JOB_COUNT; k++) {
        fprintf(stream, "\n%s:\n", JOBS[k].job);
        for (const Command *const *command = JOBS[k].commands; *command; command++)
            fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
    }
    fputs("\n\"lumat COMMAND --help\" lists a command's options.\n", stream);
}

static Exit run_parsed(lumat_context *ctx, Arguments *args) {
    report_attach(ctx, given(args, "quiet"));
    catch_bus_errors();
    Exit status = find_option(args->command, "set") || find_option(args->command, "lighting")
                      ? open_lighting(ctx, args)
                      : EXIT_OK;
    if (status == EXIT_OK)
        status = check_together(args);
    if (status == EXIT_OK)
        status = apply_settings(ctx, args);
    return status == EXIT_OK ? args->command->run(ctx, args) : status;
}

static Exit run_command(const Command *command, int argc, char **argv) {
    Arguments args = {command, .said = calloc(2 * (size_t)argc + MOST_TEXTS, sizeof(Said))};
    lumat_context *ctx = lumat_context_new();
    Exit status = args.said && ctx ? parse_arguments(argc, argv, &args) : failure("out of memory");
    if (status == EXIT_OK && args.operands)
        status = run_parsed(ctx, &args);
    lumat_lighting_free(args.lighting);
    lumat_context_free(ctx);
    free(args.said);
    report_finish();
    return status;
}

static Exit dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    for (size_t k = 0; k < JOB_COUNT; k++)
        for (const Command *const *command = JOBS[k].commands; *command; command++)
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
