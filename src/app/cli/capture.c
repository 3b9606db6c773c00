#include "app/cli/browser.h"
#include "app/cli/measure.h"
#include "app/cli/shards.h"
#include "app/files.h"
#include "app/methods.h"
#include "app/report.h"

#include <string.h>
#include <strings.h>

static bool is(const char *text, const char *word) { return text && strcmp(text, word) == 0; }

static bool names_a_transport(const char *path) {
    const char *extension = path ? strrchr(path, '.') : NULL;
    return extension && strcasecmp(extension, ".lmt") == 0;
}

/* Tracing is the default only where nothing asks for photographs. */
static const char *method_of(const Arguments *args) {
    if (args->method)
        return args->method;
    if (is(args->order, "opencv"))
        return "gray";
    return args->operands[0] && !names_a_transport(args->operands[0]) ? TRACE_METHOD
                                                                      : find_method(NULL).name;
}

static const char *misused_source(const Arguments *args, const char *method) {
    const char *source = args->operands[0];
    const bool has_faults = args->noise != 0 || args->black_level != 0 || args->clip != 0 ||
                            args->bits != 0 || args->defocus != 0 || args->blur != 0 ||
                            args->flicker != 0 || args->room_light != 0 || args->tone ||
                            args->ghost != 0;
    const bool is_browser = is(args->rig, "browser"),
               has_camera_options = args->window.width || args->crop.width || args->bin ||
                                    args->brackets || args->strict || args->no_strict;
    const bool has_tracing = args->sampling.spp || args->sampling.max_depth ||
                             args->defines.count || args->camera.width ||
                             (args->rig && !is_browser);
    if (!!source + !!args->rig_command + !!args->photos + is_browser != 1)
        return "give one of a scene, --rig browser, --rig-command and --photos";
    if (!source && !args->projector.width)
        return "--rig browser, --rig-command and --photos need --projector WxH";
    if (!source && (has_faults || has_tracing))
        return "--rig, --camera, and the options for tracing and for simulated devices need a "
               "scene";
    if (names_a_transport(source) && (has_tracing || args->projector.width))
        return "a .lmt file has its sizes already, and is not traced";
    if (is(method, TRACE_METHOD) && (!source || names_a_transport(source)))
        return "--method trace needs a scene";
    if (is(method, TRACE_METHOD) && (has_faults || has_camera_options || args->rig ||
                                     args->camera_fov != 0 || args->projector_fov != 0))
        return "a rig and its options need a --method that takes photographs";
    return NULL;
}

static const char *misused_option(const Arguments *args, const char *method) {
    if (args->rig && !is(args->rig, "matrix") && !is(args->rig, "render") &&
        !is(args->rig, "browser"))
        return "--rig must be matrix, render or browser";
    if (is(args->rig, "browser") ? args->brackets > 1 : args->port || args->no_open)
        return "--port and --no-open are for --rig browser, and --brackets for the other rigs";
    if (args->linear && !args->photos && !args->rig_command)
        return "--linear is for the files of --photos and --rig-command";
    if (args->photographs && !find_method(method).has_budget)
        return "--photographs is for --method hadamard";
    if (args->order && (!args->photos || !(is(args->order, "lumat") || is(args->order, "opencv"))))
        return "--order must be lumat or opencv, and needs --photos";
    if (args->keep_photos && !args->rig_command && !is(args->rig, "browser"))
        return "--keep-photos needs --rig-command or --rig browser";
    if (args->strict && args->no_strict)
        return "give only one of --strict and --no-strict";
    if (args->shard && !is(method, TRACE_METHOD))
        return "--shard is for --method trace";
    return (args->camera_fov > 0) != (args->projector_fov > 0)
               ? "give both --camera-fov and --projector-fov, or neither"
               : NULL;
}

static lumat_capture_opts tracing(const Arguments *args) {
    return *LUMAT_OPTS(lumat_capture_opts, .sampling = args->sampling, .camera = args->camera,
                       .projector = args->projector);
}

static lumat_status open_real_rig(lumat_context *ctx, const Arguments *args, lumat_rig **rig) {
    if (args->photos)
        return lumat_rig_of_photos(
            ctx, args->projector, args->photos,
            LUMAT_OPTS(lumat_photos_opts, .opencv_order = is(args->order, "opencv")), rig);
    return lumat_rig_of_command(ctx, args->projector, args->rig_command, photos_folder(args).text,
                                LUMAT_OPTS(lumat_command_opts, .keep = args->keep_photos != NULL),
                                rig);
}

static bool photograph_failed(lumat_context *ctx, const Arguments *args, const char *method) {
    const char *source = args->operands[0];
    const lumat_device_opts *devices = LUMAT_OPTS(
        lumat_device_opts, .noise = (float)args->noise, .black_level = (float)args->black_level,
        .clip = (float)args->clip, .bits = args->bits, .seed = args->sampling.seed,
        .defocus = args->defocus, .blur = args->blur, .room_light = (float)args->room_light,
        .flicker = (float)args->flicker, .ghost = (float)args->ghost, .tone = args->tone);
    char resume[4200];
    snprintf(resume, sizeof resume, "%s.resume", args->output);
    lumat_capture_opts opts = tracing(args);
    opts.resume = resume;
    OWNED(scene) lumat_scene *scene = NULL;
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(rig) lumat_rig *rig = NULL;
    bool failed;
    if (!source)
        failed = open_real_rig(ctx, args, &rig);
    else if (names_a_transport(source))
        failed =
            lumat_transport_open(ctx, source, &T) || lumat_rig_of_transport(ctx, T, devices, &rig);
    else
        failed =
            open_scene(ctx, args, &scene) ||
            (is(args->rig, "render") ? lumat_rig_of_rendered_scene
                                     : lumat_rig_of_traced_scene)(ctx, scene, &opts, devices, &rig);
    return failed ||
           measure(ctx, args, rig, args->method || is(args->order, "opencv") ? method : NULL);
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const char *method = method_of(args), *problem = misused_source(args, method);
    if (problem || (problem = misused_option(args, method)))
        return misuse("%s", problem);
    if (args->threshold != 0 && !find_method(method).has_threshold)
        return misuse("--threshold is for --method %s", list_threshold_methods());
    if (args->colour_space && (!args->operands[0] || names_a_transport(args->operands[0])))
        warning("--colour-space has no effect, since photographs keep their camera's primaries");
    if (args->sampling.seed && !args->operands[0])
        warning("--seed has no effect on a real rig");
    if (is(args->rig, "browser"))
        return capture_in_browser(ctx, args, method);
    if (!is(method, TRACE_METHOD))
        return outcome(ctx, photograph_failed(ctx, args, method));
    ShardOutput output;
    const Exit status = read_shard(ctx, args, &output);
    if (status != EXIT_OK)
        return status;
    lumat_capture_opts opts = tracing(args);
    opts.shard = output.shard;
    OWNED(scene) lumat_scene *scene = NULL;
    return outcome(ctx,
                   open_scene(ctx, args, &scene) || lumat_capture(ctx, scene, &opts, output.path));
}

const Command CAPTURE_COMMAND = {
    .name = "capture",
    .usage = "(SCENE | --rig browser | --rig-command COMMAND | --photos DIR) [--method METHOD] -o "
             "FILE.lmt",
    .summary = "Find T from a projector's pixels to a camera's",
    .operand_count = 1,
    .optional_operands = 1,
    .needs_output = true,
    .options = " output method camera projector rig noise black-level clip bits threshold shard "
               "rig-command keep-photos photos order camera-fov projector-fov layer "
               "window photographs crop bin brackets linear strict no-strict defocus blur flicker "
               "room-light "
               "tone ghost port no-open ignore-exif " TRACING_OPTIONS,
    .run = run,
};
