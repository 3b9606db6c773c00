#include "app/cli/cli.h"

#include <stdio.h>
#include <string.h>

void print_check(const lumat_transport_info *info) {
    if (info->check != 0)
        printf("check:     %.1f dB, on photographs that T was not fitted to\n", info->check);
    else if (info->patterns > 0)
        printf("check:     none, so its quality is unchecked\n");
    if (*info->fault)
        printf("fault:     %s\n", info->fault);
    if (info->flicker > 0)
        printf("flicker:   %.1f%%, allowed for\n", 100 * info->flicker);
    if (info->curve > 0)
        printf("curve:     up to %.1f%% of white from linear, allowed for\n", 100 * info->curve);
    if (info->has_response)
        printf("response:  the projector's gamma and colours are measured\n");
}

/* With a NULL name, the default. */
static lumat_method_info find_method(const char *name) {
    lumat_method_info method = {.struct_size = sizeof method};
    for (uint32_t i = 0; lumat_method_describe(i, &method); i++)
        if (name ? strcmp(name, method.name) == 0 : method.is_default)
            return method;
    return (lumat_method_info){0};
}

bool method_has_budget(const Arguments *args) {
    return find_method(text_of(args, "method")).has_budget;
}
bool method_has_threshold(const Arguments *args) {
    return find_method(text_of(args, "method")).has_threshold;
}

static const char *list_methods(bool with_slides) {
    static FileName names;
    names = format_name("%s", with_slides ? "" : "|trace");
    lumat_method_info method = {.struct_size = sizeof method};
    for (uint32_t i = 0; lumat_method_describe(i, &method); i++)
        if (method.has_slides || !with_slides)
            names = format_name("%s|%s", names.text, method.name);
    return names.text + 1;
}

const char *all_methods(void) { return list_methods(false); }
const char *slide_methods(void) { return list_methods(true); }

FileName photos_folder(const Arguments *args) {
    return given(args, "keep-photos") ? format_name("%s", text_of(args, "keep-photos"))
                                      : format_name("%s.photos", text_of(args, "output"));
}

/* It has a context of its own, because the capture has already warned of any fault. */
static void print_stored_check(const char *path) {
    lumat_context *quiet = lumat_context_new();
    OWNED(transport) lumat_transport *T = NULL;
    if (quiet && lumat_transport_open(quiet, path, &T) == LUMAT_OK) {
        const lumat_transport_info info = info_of(T);
        print_check(&info);
    }
    lumat_context_free(quiet);
}

lumat_status measure(lumat_context *ctx, const Arguments *args, const char *method,
                     lumat_rig *rig) {
    /* A webcam drops a frame now and then. More means that it lags. */
    enum { BROWSER_RETAKES = 8 };
    const bool is_browser = says(args, "rig", "browser");
    const FileName folder = photos_folder(args);
    const lumat_status status = lumat_acquire(
        ctx, rig,
        LUMAT_OPTS(
            lumat_acquire_opts, .method = method, .threshold = (float)number_of(args, "threshold"),
            .camera_fov = (float)number_of(args, "camera-fov"),
            .projector_fov = (float)number_of(args, "projector-fov"),
            .photographs = count_of(args, "photographs"), .window = rect_of(args, "window"),
            .crop = rect_of(args, "crop"), .bin = count_of(args, "bin"),
            .brackets = count_of(args, "brackets"), .linear = given(args, "linear"),
            .no_strict = given(args, "no-strict"), .photos = folder.text,
            .keep_photos = given(args, "keep-photos"), .retakes = is_browser ? BROWSER_RETAKES : 0),
        text_of(args, "output"));
    if (status == LUMAT_OK && !given(args, "quiet"))
        print_stored_check(text_of(args, "output"));
    return status;
}
