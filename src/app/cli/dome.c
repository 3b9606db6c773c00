#include "app/cli/cli.h"
#include "app/typeface.h"

#include <stdio.h>
#include <string.h>

/* Of a long name, the end says most. */
static void write_caption(void *typeface, lumat_image *sheet, lumat_rect place, const char *name) {
    enum { MOST_LETTERS = 22 };
    const size_t length = strlen(name);
    typeface_draw(typeface, sheet, (TextStyle){(float)place.x + 4, (float)place.y + 14, 13, 0.7f},
                  name + (length > MOST_LETTERS ? length - MOST_LETTERS : 0));
}

static Exit from_sphere(lumat_context *ctx, const Arguments *args) {
    const char *dot = strrchr(text_of(args, "output"), '.');
    FileName name;
    snprintf(name.text, sizeof name.text, "%.*s" LUMAT_SHEET_ENDING,
             (int)(dot && strcasecmp(dot, ".lp") == 0 ? dot - text_of(args, "output") : INT_MAX),
             text_of(args, "output"));
    OWNED(typeface) Typeface typeface = {0};
    typeface_open(&typeface);
    OWNED(image) lumat_image *sheet = NULL;
    const Numbers circle = numbers_of(args, "circle");
    double found[3];
    if (claim_output(ctx, args, name.text))
        return outcome(ctx, true);
    const bool failed = lumat_sphere_lights(
        ctx, text_of(args, "sphere"),
        LUMAT_OPTS(lumat_sphere_opts, .linear = given(args, "linear"),
                   .fov = number_of(args, "camera-fov"), .circle = any_of(&circle), .found = found,
                   .sheet = &sheet, .caption = write_caption, .user = &typeface),
        text_of(args, "output"));
    if (failed && !sheet)
        return outcome(ctx, true);
    const FileName cause = format_name("%s", lumat_context_error(ctx));
    if (lumat_image_write(ctx, sheet, name.text, NULL))
        return outcome(ctx, true);
    if (failed)
        return failure("%s. %s shows that circle and its highlights", cause.text, name.text);
    note("the sphere is at %.1f,%.1f,%.1f; check it and its highlights in %s", found[0], found[1],
         found[2], name.text);
    return EXIT_OK;
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (text_of(args, "sphere"))
        return from_sphere(ctx, args);
    OWNED(chosen_dome) ChosenDome chosen = {0};
    const Exit status = choose_dome(ctx, args, &chosen);
    return status != EXIT_OK
               ? status
               : outcome(ctx, lumat_dome_write(ctx, chosen.dome, text_of(args, "names"),
                                               text_of(args, "output")));
}

static const Option OPTIONS[] = {
    OUTPUT("FILE.lp", "the list of lights to write"),
    {"lights", &COUNT, "N", "12, 42, 162, 642 or 2562", "162"},
    {"stage", &TEXT, "FILE.lmt", "use this stage's lights", .excludes = "lights"},
    {"names", &TEXT, "NAME", "the lights' pictures", "light_####.exr"},
    {"sphere", &TEXT, "DIR", "photographs that show a glossy sphere",
     .excludes = "lights stage names"},
    {"circle", &CIRCLE, "X,Y,R", "the sphere, in pixels from the top left (default: find it)",
     .needs = "sphere"},
    {"linear", .help = "the PNG, JPEG or TIFF codes are linear, not sRGB", .needs = "sphere"},
    {"camera-fov", &POSITIVE, "DEGREES", "the camera's horizontal field of view",
     .needs = "sphere"},
    GROUP("Reading pictures", READING_OPTIONS),
    {0}};

const Command DOME_COMMAND = {
    .name = "dome",
    .usage =
        "[--lights N | --stage FILE.lmt | --sphere DIR [--circle X,Y,R]] [--names NAME] -o FILE.lp",
    .summary = "Write light directions: a dome's, or those that photographs of a sphere show",
    .options = OPTIONS,
    .run = run,
};
