#include "app/cli/export_views.h"

#include "app/handles.h"
#include "app/numbering.h"
#include "app/report.h"
#include "app/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static FileName in_output(const Arguments *args, const char *name) {
    FileName file;
    snprintf(file.text, sizeof file.text, "%s/%s", args->output, name);
    return file;
}

static bool has_shot_options(const Arguments *args) {
    return args->sets.count || args->from.count || args->at.given || args->path ||
           args->turntable || args->frames.given || args->heading != 0 || args->scale > 0;
}

Exit export_normals(lumat_context *ctx, const Arguments *args) {
    if (has_shot_options(args) || args->env.count || args->rotate != 0 || args->dome_only)
        return misuse("--to normals takes no lighting and no frames");
    const FileName exr = in_output(args, "normals.exr"), png = in_output(args, "normals.png"),
                   colours = in_output(args, "albedo.exr");
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *normals = NULL;
    OWNED(image) lumat_image *map = NULL;
    OWNED(image) lumat_image *albedo = NULL;
    if (claim_output(ctx, args, exr.text) || claim_output(ctx, args, png.text) ||
        claim_output(ctx, args, colours.text) || lumat_transport_open(ctx, args->operands[0], &T) ||
        lumat_normals(ctx, T, &normals, &map, &albedo))
        return outcome(ctx, true);
    if (mkdir(args->output, 0777) != 0 && errno != EEXIST)
        return failure("%s: cannot make the folder: %s", args->output, strerror(errno));
    const lumat_write_opts opts = {sizeof opts, .half = args->half};
    return outcome(ctx, lumat_image_write(ctx, normals, exr.text, &opts) ||
                            lumat_image_write(ctx, map, png.text, NULL) ||
                            lumat_image_write(ctx, albedo, colours.text, &opts));
}

typedef struct {
    lumat_image *images[MOST_TEXTS];
    char *names[MOST_TEXTS];
} Panoramas;

static void drop_panoramas(Panoramas *panoramas) {
    for (size_t k = 0; k < MOST_TEXTS; k++) {
        lumat_image_free(panoramas->images[k]);
        free(panoramas->names[k]);
    }
}

/* With no folder and no extension. For free(). */
static char *stem_of(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path,
               *dot = strrchr(name, '.');
    return strndup(name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

Exit export_web(lumat_context *ctx, const Arguments *args) {
    if (has_shot_options(args) || args->half)
        return misuse("--to web takes no set, no frames and no --half; lumat localize makes a "
                      "set's panorama");
    if (args->rotate != 0 && !args->env.count)
        return misuse("--rotate needs --env");
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(panoramas) Panoramas panoramas = {0};
    if (claim_output(ctx, args, in_output(args, "index.html").text) ||
        lumat_transport_open(ctx, args->operands[0], &T) || adopt_colour_space(ctx, T))
        return outcome(ctx, true);
    for (size_t k = 0; k < args->env.count; k++) {
        panoramas.names[k] = stem_of(args->env.items[k]);
        if (lumat_panorama_read(ctx, args->env.items[k], &panoramas.images[k]))
            return outcome(ctx, true);
    }
    return outcome(ctx,
                   lumat_export_web(
                       ctx, T,
                       LUMAT_OPTS(lumat_web_opts, .title = args->title, .credit = args->credit,
                                  .panoramas = (const lumat_image *const *)panoramas.images,
                                  .names = (const char *const *)panoramas.names,
                                  .panorama_count = args->env.count,
                                  .exposure = (float)args->exposure, .rotate = (float)args->rotate),
                       args->output));
}
