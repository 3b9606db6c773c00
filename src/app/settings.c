#include "app/settings.h"

#include "app/report.h"

#include <string.h>
#include <sys/stat.h>

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

lumat_status claim_output(lumat_context *ctx, const Arguments *args, const char *path) {
    return !path || is_same_file(path, args->pattern) ? LUMAT_OK
                                                      : lumat_context_claim_output(ctx, path);
}

static bool replaces_an_operand(const Command *command, const Arguments *args) {
    for (char **operand = args->operands; command->may_replace_input && args->output && *operand;
         operand++)
        if (is_same_file(args->output, *operand))
            return true;
    return false;
}

static lumat_status warn_of_idle_options(lumat_context *ctx, const Command *command,
                                         const Arguments *args) {
    for (size_t i = 0; i < args->repeated.count; i++)
        warning("--%s is given more than once, and only the last counts", args->repeated.items[i]);
    if ((args->layer || args->ignore_exif) && !command->takes_images && !args->env.count &&
        !args->pattern && !args->plate && !args->photos && !args->sphere && !args->rig_command)
        warning("--%s has no effect, since no picture is read",
                args->layer ? "layer" : "ignore-exif");

    if (!strstr(command->options, WRITING_OPTIONS))
        return LUMAT_OK;
    const char *picture = args->map ? args->map : args->diff ? args->diff : args->output;
    if (picture)
        return lumat_image_check_opts(
            ctx, picture,
            LUMAT_OPTS(lumat_write_opts, .exposure = (float)args->exposure, .half = args->half));
    if (args->exposure != 0 || args->half || args->view)
        warning("--%s has no effect, since no picture is written", args->half   ? "half"
                                                                   : args->view ? "view"
                                                                                : "exposure");
    return LUMAT_OK;
}

Exit apply_settings(lumat_context *ctx, const Command *command, const Arguments *args) {
    lumat_context_set_threads(ctx, args->threads);
    lumat_context_set_ignore_exif(ctx, args->ignore_exif);
    return outcome(
        ctx, lumat_context_set_colour_space(ctx, args->colour_space) ||
                 lumat_context_set_untagged(ctx, args->untagged) ||
                 lumat_context_set_layer(ctx, args->layer) ||
                 lumat_context_set_view(ctx, args->view) ||
                 (!replaces_an_operand(command, args) && claim_output(ctx, args, args->output)) ||
                 claim_output(ctx, args, args->map) || claim_output(ctx, args, args->diff) ||
                 warn_of_idle_options(ctx, command, args));
}

lumat_status adopt_colour_space(lumat_context *ctx, const lumat_transport *T) {
    lumat_transport_info info = {.struct_size = sizeof info};
    lumat_transport_describe(T, &info);
    return info.kind == LUMAT_KIND_STAGE ? lumat_context_set_colour_space(ctx, info.colour_space)
                                         : LUMAT_OK;
}
