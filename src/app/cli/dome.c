#include "app/files.h"
#include "app/numbering.h"
#include "app/report.h"
#include "app/settings.h"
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
    if (args->lights || args->stage || args->names)
        return misuse("--sphere takes the place of --lights, --stage and --names");
    const char *dot = strrchr(args->output, '.');
    FileName name;
    snprintf(name.text, sizeof name.text, "%.*s" LUMAT_SHEET_ENDING,
             (int)(dot && strcasecmp(dot, ".lp") == 0 ? dot - args->output : INT_MAX),
             args->output);
    OWNED(typeface) Typeface typeface = {0};
    typeface_open(&typeface);
    OWNED(image) lumat_image *sheet = NULL;
    double found[3];
    if (claim_output(ctx, args, name.text) ||
        lumat_sphere_lights(
            ctx, args->sphere,
            LUMAT_OPTS(lumat_sphere_opts, .linear = args->linear, .fov = args->camera_fov,
                       .circle = args->circle.given ? args->circle.at : NULL, .found = found,
                       .sheet = &sheet, .caption = write_caption, .user = &typeface),
            args->output) ||
        lumat_image_write(ctx, sheet, name.text, NULL))
        return outcome(ctx, true);
    note("the sphere is at %.1f,%.1f,%.1f; check it and its highlights in %s", found[0], found[1],
         found[2], name.text);
    return EXIT_OK;
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (args->sphere)
        return from_sphere(ctx, args);
    if (args->circle.given || args->linear || args->camera_fov > 0)
        return misuse("--circle, --linear and --camera-fov need --sphere");
    OWNED(chosen_dome) ChosenDome chosen = {0};
    const Exit status = choose_dome(ctx, args, &chosen);
    return status != EXIT_OK
               ? status
               : outcome(ctx, lumat_dome_write(ctx, chosen.dome, args->names, args->output));
}

const Command DOME_COMMAND = {
    .name = "dome",
    .usage =
        "[--lights N | --stage FILE.lmt | --sphere DIR [--circle X,Y,R]] [--names NAME] -o FILE.lp",
    .summary = "Write light directions: a dome's, or those that photographs of a sphere show",
    .needs_output = true,
    .options = " output lights stage names sphere circle linear camera-fov layer ignore-exif ",
    .run = run,
};
