#include "app/cli/measure.h"

#include "app/handles.h"

#include <stdio.h>
#include <string.h>

void print_check(const lumat_transport_info *info) {
    if (info->check != 0)
        printf("check:     %.1f dB, on photographs that T was not fitted to\n", info->check);
    if (*info->fault)
        printf("fault:     %s\n", info->fault);
    if (info->flicker > 0)
        printf("flicker:   %.1f%%, allowed for\n", 100 * info->flicker);
    if (info->curve > 0)
        printf("curve:     up to %.1f%% of white from linear, allowed for\n", 100 * info->curve);
    if (info->has_response)
        printf("response:  the projector's gamma and colours are measured\n");
}

FileName photos_folder(const Arguments *args) {
    FileName folder;
    snprintf(folder.text, sizeof folder.text, args->keep_photos ? "%s" : "%s.photos",
             args->keep_photos ? args->keep_photos : args->output);
    return folder;
}

/* It has a context of its own, because the capture has already warned of any fault. */
static void print_stored_check(const char *path) {
    lumat_context *quiet = lumat_context_new();
    OWNED(transport) lumat_transport *T = NULL;
    lumat_transport_info info = {.struct_size = sizeof info};
    if (quiet && lumat_transport_open(quiet, path, &T) == LUMAT_OK) {
        lumat_transport_describe(T, &info);
        print_check(&info);
    }
    lumat_context_free(quiet);
}

lumat_status measure(lumat_context *ctx, const Arguments *args, lumat_rig *rig,
                     const char *method) {
    enum {
        BROWSER_RETAKES = 8
    }; /* A webcam drops a frame now and then. More means that it lags. */
    const bool is_browser = args->rig && strcmp(args->rig, "browser") == 0;
    const FileName folder = photos_folder(args);
    const lumat_status status = lumat_acquire(
        ctx, rig,
        LUMAT_OPTS(lumat_acquire_opts, .method = method, .threshold = (float)args->threshold,
                   .camera_fov = (float)args->camera_fov,
                   .projector_fov = (float)args->projector_fov, .photographs = args->photographs,
                   .window = args->window, .crop = args->crop, .bin = args->bin,
                   .brackets = args->brackets, .linear = args->linear, .no_strict = args->no_strict,
                   .photos = folder.text, .keep_photos = args->keep_photos != NULL,
                   .retakes = is_browser ? BROWSER_RETAKES : 0),
        args->output);
    if (status == LUMAT_OK && !args->quiet)
        print_stored_check(args->output);
    return status;
}
