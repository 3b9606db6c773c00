/* The exports that are for looking at: normals, points, and a web page. */
#include "app/cli/cli.h"

#include <string.h>
#include <unistd.h>

static FileName in_output(const Arguments *args, const char *name) {
    return format_name("%s/%s", text_of(args, "output"), name);
}

enum { NORMALS, NORMAL_MAP, ALBEDO, HEIGHTS, HEIGHT_MAP, SURFACE_FILES };

typedef struct {
    lumat_image *images[SURFACE_FILES];
} Surface;

static void drop_surface(Surface *surface) {
    for (size_t k = 0; k < SURFACE_FILES; k++)
        lumat_image_free(surface->images[k]);
}

Exit export_normals(lumat_context *ctx, const Arguments *args) {
    static const char *const NAMES[SURFACE_FILES] = {"normals.exr", "normals.png", "albedo.exr",
                                                     "height.exr", "height.png"};
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(surface) Surface surface = {0};
    lumat_image **images = surface.images;
    for (size_t k = 0; k < SURFACE_FILES; k++)
        if (claim_output(ctx, args, in_output(args, NAMES[k]).text))
            return outcome(ctx, true);
    if (lumat_transport_open(ctx, args->operands[0], &T) ||
        lumat_normals(ctx, T, &images[NORMALS], &images[NORMAL_MAP], &images[ALBEDO]) ||
        lumat_heights(ctx, T, images[NORMALS], &images[HEIGHTS], &images[HEIGHT_MAP]))
        return outcome(ctx, true);
    if (make_folder(text_of(args, "output")) != EXIT_OK)
        return EXIT_FAILED;
    const lumat_write_opts opts = {sizeof opts, .half = given(args, "half"), .sixteen_bits = true};
    for (size_t k = 0; k < SURFACE_FILES; k++)
        if (lumat_image_write(ctx, images[k], in_output(args, NAMES[k]).text, &opts))
            return outcome(ctx, true);
    return EXIT_OK;
}

Exit export_points(lumat_context *ctx, const Arguments *args) {
    const FileName ply = in_output(args, "points.ply");
    OWNED(transport) lumat_transport *T = NULL;
    if (claim_output(ctx, args, ply.text) || lumat_transport_open(ctx, args->operands[0], &T))
        return outcome(ctx, true);
    const bool is_new = access(text_of(args, "output"), F_OK) != 0;
    if (make_folder(text_of(args, "output")) != EXIT_OK)
        return EXIT_FAILED;
    const bool failed = lumat_export_points(ctx, T, ply.text);
    if (failed && is_new)
        rmdir(text_of(args, "output"));
    return outcome(ctx, failed);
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
    const char *name = basename(path), *dot = strrchr(name, '.');
    return strndup(name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

/* With no set, the panoramas after the first are further choices for the visitor. */
Exit export_web(lumat_context *ctx, const Arguments *args) {
    lumat_lighting_value start = *lumat_lighting_get(args->lighting);
    const size_t others = start.set_count == 0 && start.env_count > 1 ? start.env_count - 1 : 0;
    if (others >= MOST_TEXTS)
        return failure("a page is limited to %d panoramas", MOST_TEXTS);
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(panoramas) Panoramas panoramas = {0};
    if (claim_output(ctx, args, in_output(args, "index.html").text) ||
        lumat_transport_open(ctx, args->operands[0], &T) || adopt_colour_space(ctx, T))
        return outcome(ctx, true);
    for (size_t k = 0; k < others; k++) {
        panoramas.names[k] = stem_of(start.env[k + 1]);
        if (lumat_panorama_read(ctx, start.env[k + 1], &panoramas.images[k]))
            return outcome(ctx, true);
    }
    start.env_count -= others;
    OWNED(shot) lumat_shot *still = NULL;
    const Exit status = lumat_lighting_set(ctx, args->lighting, &start)
                            ? outcome(ctx, true)
                            : open_shot(ctx, args, NULL, &still);
    const lumat_web_opts opts = {sizeof opts,
                                 .title = text_of(args, "title"),
                                 .credit = text_of(args, "credit"),
                                 .panoramas = (const lumat_image *const *)panoramas.images,
                                 .names = (const char *const *)panoramas.names,
                                 .panorama_count = others,
                                 .exposure = (float)number_of(args, "exposure"),
                                 .lighting = args->lighting};
    return status != EXIT_OK
               ? status
               : outcome(ctx, lumat_export_web(ctx, T, &opts, text_of(args, "output")));
}
