/* The options that several commands share, and those of them that go to the context. */
#include "app/files.h"

#include "app/report.h"

#include <sys/stat.h>

#define COLOUR_SPACE                                                                               \
    {                                                                                              \
        "colour-space", &CHOICE, "rec709|acescg",                                                  \
            "the linear space of the result (default: rec709, or the .lmt file's)"                 \
    }
#define UNTAGGED                                                                                   \
    { "untagged", &CHOICE, "rec709|acescg", "the space of float images that state none" }

const Option COMMON_OPTIONS[] = {
    {"threads", &COUNT, "N", "use this many threads (default: all cores)"},
    {"quiet", .help = "print no progress or warnings", .letter = 'q'},
    {0}};

const Option TRACING_OPTIONS[] = {
    {"spp", &COUNT, "N", "paths per pixel"},
    {"seed", &INDEX, "N", "another seed gives other noise"},
    {"max-depth", &DEPTH, "N", "segments per path: 2 is direct light, -1 has no limit"},
    {"define", &DEFINITION, "NAME=VALUE", "set $NAME in the scene", .letter = 'D', .repeats = true},
    COLOUR_SPACE,
    UNTAGGED,
    {0}};

const Option SUBJECT_OPTIONS[] = {
    {"shot-camera", &TEXT, "NAME|FILE.chan", "one of the file's cameras, or a tracked one",
     .excludes = "eye look-at"},
    {"eye", &TRIPLE, "X,Y,Z", "where the subject is seen from"},
    {"look-at", &TRIPLE, "X,Y,Z", "the point that the camera aims at"},
    {"fov", &POSITIVE, "DEGREES", "field of view, on the picture's smaller axis"},
    {"fps", &POSITIVE, "N", "frame F is at F / N seconds", "24", .needs = "frames"},
    {"animation", &TEXT, "NAME", "play only this animation"},
    {"material", &TEXT, "NAME=FILE.xml", "replace a material with that file's bsdf",
     .repeats = true},
    {"ground", &GROUND, "Y[,R,G,B]", "add a diffuse floor at this height (default albedo: 0.18)"},
    {0}};

const Option READING_OPTIONS[] = {
    {"layer", &TEXT, "NAME", "the layer to read from an EXR"},
    {"ignore-exif", .help = "ignore pictures' tags of orientation and exposure"},
    UNTAGGED,
    {0}};

const Option WRITING_OPTIONS[] = {
    {"exposure", &NUMBER, "STOPS", "brighten a PNG, JPEG or TIFF"},
    {"half", .help = "write 16-bit EXR"},
    {"view", &TEXT, "srgb|aces|DISPLAY/VIEW", "the display transform; the last is from $OCIO"},
    COLOUR_SPACE,
    {0}};

const Option PICTURE_OPTIONS[] = {{.group = READING_OPTIONS}, {.group = WRITING_OPTIONS}, {0}};

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

lumat_status claim_output(lumat_context *ctx, const Arguments *args, const char *path) {
    return !path || is_same_file(path, text_of(args, "pattern"))
               ? LUMAT_OK
               : lumat_context_claim_output(ctx, path);
}

static bool claim_outputs(lumat_context *ctx, const Arguments *args) {
    const char *output = text_of(args, "output");
    for (char **operand = args->operands; args->command->may_replace_input && output && *operand;
         operand++)
        output = is_same_file(output, *operand) ? NULL : output;
    return claim_output(ctx, args, output) || claim_output(ctx, args, text_of(args, "map")) ||
           claim_output(ctx, args, text_of(args, "diff")) ||
           claim_output(ctx, args, text_of(args, "save-lighting"));
}

static const char *first_given(const Arguments *args, const char *const *names) {
    while (*names && !given(args, *names))
        names++;
    return *names;
}
#define FIRST_GIVEN(args, ...) first_given(args, (const char *const[]){__VA_ARGS__, NULL})

static lumat_status warn_of_idle_options(lumat_context *ctx, const Arguments *args) {
    warn_of_repeats(args);
    const char *reading = FIRST_GIVEN(args, "layer", "ignore-exif");
    if (reading && !args->command->takes_images &&
        !FIRST_GIVEN(args, "env", "lighting", "pattern", "plate", "photos", "sphere",
                     "rig-command"))
        warning("--%s has no effect, since no picture is read", reading);

    if (find_option(args->command, "exposure") != WRITING_OPTIONS)
        return LUMAT_OK;
    const char *picture = FIRST_GIVEN(args, "map", "diff", "output"),
               *writing = FIRST_GIVEN(args, "half", "view", "exposure");
    if (picture)
        return lumat_image_check_opts(ctx, text_of(args, picture),
                                      LUMAT_OPTS(lumat_write_opts,
                                                 .exposure = (float)number_of(args, "exposure"),
                                                 .half = given(args, "half")));
    if (writing)
        warning("--%s has no effect, since no picture is written", writing);
    return LUMAT_OK;
}

bool configure_context(lumat_context *ctx, const Arguments *args) {
    lumat_context_set_threads(ctx, count_of(args, "threads"));
    lumat_context_set_ignore_exif(ctx, given(args, "ignore-exif"));
    return lumat_context_set_colour_space(ctx, text_of(args, "colour-space")) ||
           lumat_context_set_untagged(ctx, text_of(args, "untagged")) ||
           lumat_context_set_layer(ctx, text_of(args, "layer")) ||
           lumat_context_set_view(ctx, text_of(args, "view"));
}

Exit apply_settings(lumat_context *ctx, const Arguments *args) {
    const char *lighting = text_of(args, "lighting"); /* It has been read already. */
    if (lighting && (is_same_file(lighting, text_of(args, "output")) ||
                     is_same_file(lighting, text_of(args, "map"))))
        return failure("%s is an input, and the output would replace it", lighting);
    return outcome(ctx, configure_context(ctx, args) || claim_outputs(ctx, args) ||
                            warn_of_idle_options(ctx, args));
}

lumat_status adopt_colour_space(lumat_context *ctx, const lumat_transport *T) {
    const lumat_transport_info info = info_of(T);
    return info.kind == LUMAT_KIND_STAGE ? lumat_context_set_colour_space(ctx, info.colour_space)
                                         : LUMAT_OK;
}
