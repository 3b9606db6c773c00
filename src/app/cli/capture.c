#include "app/cli/cli.h"

#include <strings.h>

static bool has_source(const Arguments *args) { return args->operands[0]; }
static bool has_transport(const Arguments *args) {
    return has_extension(args->operands[0], ".lmt");
}
static bool has_scene(const Arguments *args) { return has_source(args) && !has_transport(args); }

/* Tracing is the default only where nothing asks for photographs. */
static bool is_traced(const Arguments *args) {
    return given(args, "method") ? says(args, "method", "trace") : has_scene(args);
}

static bool takes_photographs(const Arguments *args) {
    return !is_traced(args) || given(args, "photos") || given(args, "rig-command");
}

static const Fact FACTS[] = {
    {"SCENE", "a scene", has_scene},
    {"SOURCE", "a scene or a .lmt file", has_source},
    {"STORED", "a .lmt file, which has its sizes already", has_transport},
    {"TRACED", "--method trace", is_traced},
    {"PHOTOGRAPHED", "a --method that takes photographs", takes_photographs},
    {"BUDGET", "--method hadamard or waves", method_has_budget},
    {"THRESHOLD", "--method adaptive", method_has_threshold},
    {0}};

static lumat_capture_opts tracing(const Arguments *args) {
    return *LUMAT_OPTS(lumat_capture_opts, .sampling = sampling_of(args),
                       .camera = size_of(args, "camera"), .projector = size_of(args, "projector"));
}

static lumat_status open_real_rig(lumat_context *ctx, const Arguments *args, lumat_rig **rig) {
    if (text_of(args, "photos"))
        return lumat_rig_of_photos(ctx, size_of(args, "projector"), text_of(args, "photos"),
                                   LUMAT_OPTS(lumat_photos_opts,
                                              .opencv_order = says(args, "order", "opencv"),
                                              .slides = text_of(args, "slides")),
                                   rig);
    return lumat_rig_of_command(
        ctx, size_of(args, "projector"), text_of(args, "rig-command"), photos_folder(args).text,
        LUMAT_OPTS(lumat_command_opts, .keep = given(args, "keep-photos")), rig);
}

static bool photograph_failed(lumat_context *ctx, const Arguments *args) {
    const char *source = args->operands[0];
    const lumat_device_opts *devices = LUMAT_OPTS(
        lumat_device_opts, .noise = (float)number_of(args, "noise"),
        .black_level = (float)number_of(args, "black-level"),
        .clip = (float)number_of(args, "clip"), .bits = count_of(args, "bits"),
        .seed = count_of(args, "seed"), .defocus = number_of(args, "defocus"),
        .blur = number_of(args, "blur"), .room_light = (float)number_of(args, "room-light"),
        .flicker = (float)number_of(args, "flicker"), .ghost = (float)number_of(args, "ghost"),
        .tone = given(args, "tone"));
    const FileName resume = format_name("%s.resume", text_of(args, "output"));
    lumat_capture_opts opts = tracing(args);
    opts.resume = resume.text;
    OWNED(scene) lumat_scene *scene = NULL;
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(rig) lumat_rig *rig = NULL;
    bool failed;
    if (!source)
        failed = open_real_rig(ctx, args, &rig);
    else if (has_transport(args))
        failed =
            lumat_transport_open(ctx, source, &T) || lumat_rig_of_transport(ctx, T, devices, &rig);
    else
        failed = open_scene(ctx, args, args->operands[0], NULL, &scene) ||
                 (says(args, "rig", "render")
                      ? lumat_rig_of_rendered_scene
                      : lumat_rig_of_traced_scene)(ctx, scene, &opts, devices, &rig);
    return failed || measure(ctx, args, text_of(args, "method"), rig);
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const bool is_browser = says(args, "rig", "browser");
    if (has_source(args) + given(args, "rig-command") + given(args, "photos") + is_browser != 1)
        return misuse("give one of a scene, --rig browser, --rig-command and --photos");
    if (!has_source(args) && !given(args, "projector") && !given(args, "slides"))
        return misuse("--rig browser, --rig-command and --photos need --projector WxH");
    if (is_traced(args) && !has_scene(args))
        return misuse("--method trace needs a scene");
    if (given(args, "colour-space") && !has_scene(args))
        warning("--colour-space has no effect, since photographs keep their camera's primaries");
    if (given(args, "seed") && !has_source(args))
        warning("--seed has no effect on a real rig");
    if (takes_photographs(args))
        return is_browser ? capture_in_browser(ctx, args)
                          : outcome(ctx, photograph_failed(ctx, args));
    FileName path;
    lumat_capture_opts opts = tracing(args);
    const Exit status = read_shard(ctx, args, &opts.shard, &path);
    OWNED(scene) lumat_scene *scene = NULL;
    return status != EXIT_OK
               ? status
               : outcome(ctx, open_scene(ctx, args, args->operands[0], NULL, &scene) ||
                                  lumat_capture(ctx, scene, &opts, path.text));
}

static const Option TRACING[] = {
    {"camera", &SIZE, "WxH", "the camera's pixels", .needs = "SCENE"},
    {"spp", &COUNT, "N", "paths per pixel", .needs = "SCENE"},
    {"max-depth", &DEPTH, "N", "segments per path: 2 is direct light, -1 has no limit",
     .needs = "SCENE"},
    {"define", &DEFINITION, "NAME=VALUE", "set $NAME in the scene", .needs = "SCENE", .letter = 'D',
     .repeats = true},
    {"shard", &TEXT, "K/N|auto", "do only part K of N of the work", .needs = "TRACED"},
    {.group = TRACING_OPTIONS},
    {0}};

static const Option RIGS[] = {
    {"rig", &CHOICE, "matrix|render|browser",
     "how a scene is photographed (default: matrix), or a real projector and webcam",
     .needs = "SCENE|rig=browser"},
    {"rig-command", &TEXT, "COMMAND", "run as: COMMAND PATTERN.png PHOTOGRAPH.exr"},
    {"photos", &TEXT, "DIR", "photographs of the slides from lumat patterns"},
    {"order", &CHOICE, "lumat|opencv", "whose slides those show", "lumat", .needs = "photos"},
    {"slides", &TEXT, "DIR", "what was projected, if it was any other slides", .needs = "photos",
     .excludes = "order method window"},
    {"keep-photos", &TEXT, "DIR", "keep the photographs here, even when the capture succeeds",
     .needs = "rig-command|rig=browser"},
    {"window", &RECTANGLE, "X,Y,W,H", "measure only these pixels of the projector"},
    {"photographs", &COUNT, "N", "how many waves takes (default: 32), or the most for hadamard",
     .needs = "BUDGET"},
    {"crop", &RECTANGLE, "X,Y,W,H", "keep only these pixels of the photographs"},
    {"bin", &COUNT, "N", "average each N by N of their pixels"},
    {"brackets", &COUNT, "N", "exposures of each slide, two stops apart",
     .excludes = "rig=browser"},
    {"linear", .help = "the PNG, JPEG or TIFF codes are linear, not sRGB",
     .needs = "photos|rig-command"},
    {"threshold", &POSITIVE, "X", "faintest light that adaptive follows, as a fraction of white",
     .needs = "THRESHOLD"},
    {"camera-fov", &POSITIVE, "DEGREES", "the camera's horizontal field of view",
     .needs = "projector-fov"},
    {"projector-fov", &POSITIVE, "DEGREES", "the projector's", .needs = "camera-fov"},
    {"strict", .help = "fail if the capture fails its check, as it does anyway",
     .excludes = "no-strict"},
    {"no-strict", .help = "store T even if it fails its check"},
    {.group = READING_OPTIONS},
    {0}};

static const Option FAULTS[] = {
    {"noise", &FRACTION, "SIGMA", "shot noise at white"},
    {"black-level", &FRACTION, "X", "the projector's black"},
    {"clip", &POSITIVE, "X", "the camera saturates at X times white"},
    {"bits", &COUNT, "N", "the camera's bit depth"},
    {"defocus", &AMOUNT, "SIGMA", "the projector's blur, in its pixels"},
    {"blur", &AMOUNT, "SIGMA", "the camera's blur, in its pixels"},
    {"flicker", &FRACTION, "X", "how much each light changes between photographs"},
    {"room-light", &AMOUNT, "X", "stray light, as a fraction of white"},
    {"tone", .help = "the camera has a JPEG's S-curve"},
    {"ghost", &FRACTION, "X", "each photograph has X of the slide before"},
    {0}};

static const Option OPTIONS[] = {
    OUTPUT("FILE.lmt", "the T to write"),
    {"method", &CHOICE, .help = "how T is found (default: trace for a scene, or else robust)",
     .choices = all_methods},
    {"projector", &SIZE, "WxH", "the projector's pixels", .excludes = "STORED"},
    GROUP("Tracing a scene", TRACING),
    {.help = "Photographs", .group = RIGS, .needs = "PHOTOGRAPHED"},
    {.help = "A simulated rig's faults", .group = FAULTS, .needs = "SOURCE PHOTOGRAPHED"},
    {.help = "The browser", .group = SERVING_OPTIONS, .needs = "rig=browser"},
    {0}};

const Command CAPTURE_COMMAND = {
    .name = "capture",
    .usage = "(SCENE | --rig browser | --rig-command COMMAND | --photos DIR) [--method METHOD] -o "
             "FILE.lmt",
    .summary = "Find T from a projector's pixels to a camera's",
    .operand_count = 1,
    .optional_operands = 1,
    .options = OPTIONS,
    .facts = FACTS,
    .run = run,
};
