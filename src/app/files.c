#include "app/files.h"

#include "app/report.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

bool has_number(const char *name) { return lumat_number_name(name, 0, (FileName){0}.text); }

FileName with_number(const char *name, uint32_t number) {
    FileName file;
    lumat_number_name(name, number, file.text);
    return file;
}

FileName format_name(const char *format, ...) {
    FileName file;
    va_list values;
    va_start(values, format);
    vsnprintf(file.text, sizeof file.text, format, values);
    va_end(values);
    return file;
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcasecmp(dot, extension) == 0;
}

Exit make_folder(const char *path) {
    return mkdir(path, 0777) == 0 || errno == EEXIST
               ? EXIT_OK
               : failure("%s: cannot make the folder: %s", path, strerror(errno));
}

static void warn_of_repeated_definitions(const Texts *defines) {
    for (size_t i = 0; i < defines->count; i++) {
        const size_t length = strcspn(defines->items[i], "=");
        for (size_t k = i + 1; k < defines->count; k++)
            if (strncmp(defines->items[i], defines->items[k], length + 1) == 0)
                warning("-D %.*s is given more than once, and only one value counts", (int)length,
                        defines->items[i]);
    }
}

lumat_sampling sampling_of(const Arguments *args) {
    return (lumat_sampling){count_of(args, "spp"), count_of(args, "seed"),
                            (int32_t)number_of(args, "max-depth")};
}

lumat_status open_scene(lumat_context *ctx, const Arguments *args, const char *name,
                        const uint32_t *frame, lumat_scene **scene) {
    const float grey_card = 0.18f;
    Texts defines = texts_of(args, "define");
    if (!*scene)
        warn_of_repeated_definitions(&defines);
    const FileName definition = format_name(
        "frame=%0*u", frame ? (int)strcspn(text_of(args, "frames"), "-") : 0, frame ? *frame : 0);
    if (frame && defines.count < MOST_TEXTS && has_extension(name, ".xml") &&
        !lumat_is_sequence(name))
        defines.items[defines.count++] = definition.text;
    const Numbers eye = numbers_of(args, "eye"), target = numbers_of(args, "look-at"),
                  floor = numbers_of(args, "ground"), range = numbers_of(args, "frames");
    const uint32_t frames[] = {(uint32_t)range.at[0], (uint32_t)range.at[1]};
    const Texts materials = texts_of(args, "material");
    lumat_ground ground = {floor.at[0]};
    for (size_t c = 0; c < 3; c++)
        ground.albedo[c] = floor.count > 1 ? (float)floor.at[c + 1] : grey_card;
    const lumat_scene_opts *opts = LUMAT_OPTS(
        lumat_scene_opts, .defines = defines.items, .define_count = defines.count,
        .eye = any_of(&eye), .fov = number_of(args, "fov"), .ground = floor.count ? &ground : NULL,
        .look_at = any_of(&target), .shot_camera = text_of(args, "shot-camera"), .frame = frame,
        .frames = frame ? frames : NULL, .fps = number_of(args, "fps"),
        .animation = text_of(args, "animation"), .materials = materials.items,
        .material_count = materials.count);
    return *scene ? lumat_scene_reload(ctx, *scene, name, opts)
                  : lumat_scene_open(ctx, name, opts, scene);
}

lumat_status read_pattern(lumat_context *ctx, const Arguments *args, lumat_image **pattern) {
    return text_of(args, "pattern") ? lumat_pattern_read(ctx, text_of(args, "pattern"), pattern)
                                    : LUMAT_OK;
}

void drop_chosen_dome(ChosenDome *chosen) {
    lumat_transport_free(chosen->stage);
    lumat_dome_free(chosen->geodesic);
}

Exit choose_dome(lumat_context *ctx, const Arguments *args, ChosenDome *chosen) {
    if (text_of(args, "stage"))
        return outcome(ctx, lumat_transport_open(ctx, text_of(args, "stage"), &chosen->stage) ||
                                adopt_colour_space(ctx, chosen->stage) ||
                                lumat_transport_dome(ctx, chosen->stage, &chosen->dome));
    const lumat_status status = lumat_dome_new(ctx, count_of(args, "lights"), &chosen->geodesic);
    chosen->dome = chosen->geodesic;
    return outcome(ctx, status);
}

lumat_status fit_for_writing(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                             lumat_size size, lumat_image **fitted) {
    if (!size.width && !text_of(args, "colour-space"))
        return LUMAT_OK;
    const lumat_status status =
        lumat_image_resize(ctx, picture, size.width ? size : lumat_image_size(picture), fitted);
    return status == LUMAT_OK && text_of(args, "colour-space")
               ? lumat_image_convert(ctx, *fitted, text_of(args, "colour-space"))
               : status;
}

static lumat_status write_fitted(lumat_context *ctx, const Arguments *args,
                                 const lumat_image *picture, lumat_size size, bool is_panorama,
                                 const char *path) {
    OWNED(image) lumat_image *fitted = NULL;
    const lumat_status status = fit_for_writing(ctx, args, picture, size, &fitted);
    if (status != LUMAT_OK)
        return status;
    return lumat_image_write(ctx, fitted ? fitted : picture, path,
                             LUMAT_OPTS(lumat_write_opts,
                                        .exposure = (float)number_of(args, "exposure"),
                                        .half = given(args, "half"), .panorama = is_panorama));
}

lumat_status write_picture(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                           lumat_size size, const char *path) {
    return write_fitted(ctx, args, picture, size, given(args, "latlong"), path);
}

lumat_status write_panorama(lumat_context *ctx, const Arguments *args, const lumat_image *panorama,
                            const char *path) {
    return write_fitted(ctx, args, panorama, AS_IT_IS, true, path);
}

void warn_of_stretching(lumat_size size, lumat_size own) {
    const double scale = fmin((double)size.width / own.width, (double)size.height / own.height);
    if (size.width - scale * own.width > 1 || size.height - scale * own.height > 1)
        warning("--size %ux%u stretches the picture, which is %ux%u", size.width, size.height,
                own.width, own.height);
}

void print_json(json_t *value) {
    json_dumpf(value, stdout, JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(value);
}
