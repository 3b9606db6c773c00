#include "app/demo/lights.h"
#include "app/demo/sheet.h"
#include "app/files.h"
#include "app/handles.h"
#include "app/report.h"

#include <stdio.h>

static const lumat_size PANEL = {PANEL_SIDE, PANEL_SIDE};

/* These two are true if they failed. */

static bool photograph_room(lumat_context *ctx, const char *path, uint32_t spp, Sheet *sheet) {
    OWNED(scene) lumat_scene *scene = NULL;
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *pattern = NULL;
    OWNED(image) lumat_image *floodlit = NULL;
    OWNED(image) lumat_image *patterned = NULL;
    OWNED(image) lumat_image *dual = NULL;
    if (lumat_scene_open(ctx, "builtin:room", NULL, &scene) ||
        lumat_capture(ctx, scene,
                      LUMAT_OPTS(lumat_capture_opts, .sampling.spp = spp, .camera = PANEL,
                                 .projector = PANEL),
                      path) ||
        lumat_transport_open(ctx, path, &T) || paint_demo_light(ctx, STAINED_GLASS, &pattern) ||
        lumat_relight_pattern(ctx, T, NULL, &floodlit) ||
        lumat_relight_pattern(ctx, T, pattern, &patterned) || lumat_dual(ctx, T, NULL, &dual))
        return true;
    sheet_place(sheet, 0, floodlit, "Camera: the card faces away");
    sheet_place(sheet, 1, patterned, "Relit by a new slide");
    sheet_place(sheet, 2, dual, "Dual: seen from the projector");
    return false;
}

static bool relight_still_life(lumat_context *ctx, const char *path, uint32_t spp, Sheet *sheet) {
    static const char *const CAPTIONS[] = {[SUNSET] = "Light stage, relit: sunset",
                                           [OVERCAST] = "Relit: overcast",
                                           [NEON] = "Relit: neon"};
    OWNED(scene) lumat_scene *scene = NULL;
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(lighting) lumat_lighting *lighting = NULL;
    if (lumat_scene_open(ctx, "builtin:still-life", NULL, &scene) ||
        lumat_stage(ctx, scene,
                    LUMAT_OPTS(lumat_stage_opts, .sampling.spp = (spp + 1) / 2, .size = PANEL),
                    path) ||
        lumat_transport_open(ctx, path, &T) || lumat_lighting_new(ctx, &lighting))
        return true;
    lumat_lighting_set_background(lighting, true);
    for (DemoLight light = SUNSET; light <= NEON; light++) {
        OWNED(image) lumat_image *panorama = NULL;
        OWNED(image) lumat_image *picture = NULL;
        if (paint_demo_light(ctx, light, &panorama))
            return true;
        lumat_lighting_use_panorama(lighting, panorama);
        if (lumat_relight(ctx, T, lighting, &picture))
            return true;
        sheet_place(sheet, SHEET_COLUMNS + light - SUNSET, picture, CAPTIONS[light]);
    }
    return false;
}

static bool write_light(lumat_context *ctx, DemoLight light, const char *path) {
    OWNED(image) lumat_image *image = NULL;
    return paint_demo_light(ctx, light, &image) || lumat_image_write(ctx, image, path, NULL);
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const char *folder = text_of(args, "output");
    if (make_folder(folder) != EXIT_OK)
        return EXIT_FAILED;
    const FileName room = format_name("%s/room.lmt", folder),
                   stage = format_name("%s/still-life.lmt", folder),
                   slide = format_name("%s/slide.exr", folder),
                   sunset = format_name("%s/sunset.exr", folder),
                   picture = format_name("%s/sheet.png", folder);
    OWNED(sheet) Sheet sheet = {0};
    const uint32_t spp = count_of(args, "spp");
    if (sheet_new(ctx, &sheet) || photograph_room(ctx, room.text, spp, &sheet) ||
        relight_still_life(ctx, stage.text, spp, &sheet) ||
        write_light(ctx, STAINED_GLASS, slide.text) || write_light(ctx, SUNSET, sunset.text) ||
        lumat_image_write(ctx, sheet.image, picture.text, NULL))
        return outcome(ctx, true);
    printf("%s: a projector's T, for \"lumat dual\" and \"lumat relight --pattern\"\n"
           "%s: a light stage, for \"lumat view\" and \"lumat relight --env\"\n"
           "%s and %s: a pattern and a panorama to light them by\n"
           "%s: six pictures made from those. Open it.\n",
           room.text, stage.text, slide.text, sunset.text, picture.text);
    return EXIT_OK;
}

static const Option OPTIONS[] = {
    {"output", &TEXT, "DIR", "the folder to write", "lumat-demo", .letter = 'o'},
    {"spp", &COUNT, "N", "paths per pixel, of which the stage takes half", "128"},
    {0}};

const Command DEMO_COMMAND = {
    .name = "demo",
    .usage = "[-o DIR]",
    .summary = "Run both jobs on built-in scenes, and make a sheet of pictures",
    .options = OPTIONS,
    .run = run,
};
