#include "app/demo/lights.h"
#include "app/demo/sheet.h"
#include "app/handles.h"
#include "app/report.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_SPP = 128 }; /* The stage takes half. */
static const lumat_size PANEL = {PANEL_SIDE, PANEL_SIDE};

typedef struct {
    char text[PATH_MAX];
} Path;

static Path path_in(const char *folder, const char *name) {
    Path path;
    snprintf(path.text, sizeof path.text, "%.4000s/%s", folder, name);
    return path;
}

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

static Exit run(lumat_context *ctx, const Arguments *args) {
    const char *folder = args->output ? args->output : "lumat-demo";
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return failure("%s: cannot make the folder: %s", folder, strerror(errno));
    const Path room = path_in(folder, "room.lmt"), stage = path_in(folder, "still-life.lmt"),
               picture = path_in(folder, "sheet.png");
    OWNED(sheet) Sheet sheet = {0};
    const uint32_t spp = args->sampling.spp ? args->sampling.spp : DEFAULT_SPP;
    if (sheet_new(ctx, &sheet) || photograph_room(ctx, room.text, spp, &sheet) ||
        relight_still_life(ctx, stage.text, spp, &sheet) ||
        lumat_image_write(ctx, sheet.image, picture.text, NULL))
        return outcome(ctx, true);
    printf("%s: a projector's T, for \"lumat dual\" and \"lumat relight --pattern\"\n"
           "%s: a light stage, for \"lumat view\" and \"lumat relight --env\"\n"
           "%s: six pictures made from those two. Open it.\n",
           room.text, stage.text, picture.text);
    return EXIT_OK;
}

const Command DEMO_COMMAND = {
    .name = "demo",
    .usage = "[-o DIR]",
    .summary = "Run both jobs on built-in scenes, and make a sheet of pictures",
    .options = " output spp ",
    .run = run,
};
