#include "scene/opening.h"

#include <jansson.h>

static bool check_options(Context *ctx, const lumat_scene_opts *opts) {
    if (!(opts->fov >= 0 && opts->fov < 180))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a field of view must be between 0 and 180 degrees");
    if (!(opts->fps >= 0 && opts->fps < INFINITY))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the frames per second must be above 0");
    if (opts->shot_camera && (opts->eye || opts->look_at))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "give either a shot's camera, or an eye and a point to look at");
    for (size_t k = 0; k < opts->material_count; k++)
        if (!strchr(opts->materials[k], '='))
            return fail(ctx, LUMAT_ERROR_ARGUMENT,
                        "a material is given as NAME=FILE.xml, not as \"%s\"", opts->materials[k]);
    return !opts->frames || opts->frames[0] <= opts->frames[1] ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "the first frame is after the last");
}

bool opening_start(Context *ctx, const lumat_scene_opts *opts, const Plugins *plugins,
                   Opening *opening) {
    *opening = (Opening){opts, plugins, json_object(), json_object()};
    return check_options(ctx, opts) && ((opening->materials && opening->animations) ||
                                        fail(ctx, LUMAT_ERROR_MEMORY, "out of memory"));
}

void opening_free(Opening *opening) {
    json_decref(opening->materials);
    json_decref(opening->animations);
}

/* A material's name may have = in it, and so may a file's. */
static const char *file_after(const char *given, const char *name) {
    return strncmp(given, name, strlen(name)) == 0 && given[strlen(name)] == '='
               ? given + strlen(name) + 1
               : NULL;
}

const char *replacement_for(Opening *opening, const char *material) {
    const char *file = NULL;
    if (!opening || !material || !*material)
        return NULL;
    json_object_set_nocheck(opening->materials, material, json_true());
    for (size_t k = opening->opts->material_count; !file && k-- > 0;)
        file = file_after(opening->opts->materials[k], material);
    return file;
}

bool fail_on_name(Context *ctx, const char *scene, const char *kind, const char *asked,
                  json_t *names) {
    char list[MESSAGE_BYTES / 2] = "";
    const char *name;
    json_t *unused;
    json_object_foreach(names, name, unused) {
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s\"%s\"", *list ? ", " : "",
                 name);
    }
    return fail(ctx, LUMAT_ERROR_ARGUMENT, "%s: there is no %s \"%.80s\"; it has %s", scene, kind,
                asked, *list ? list : "none with a name");
}

static bool was_found(const Opening *opening, const char *given) {
    const char *name;
    json_t *unused;
    json_object_foreach(opening->materials, name, unused) {
        if (file_after(given, name))
            return true;
    }
    return false;
}

bool opening_finish(Context *ctx, const Opening *opening, const char *scene) {
    const lumat_scene_opts *opts = opening->opts;
    for (size_t k = 0; k < opts->material_count; k++) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(opts->materials[k], "="),
                 opts->materials[k]);
        if (!was_found(opening, opts->materials[k]))
            return fail_on_name(ctx, scene, "material", name, opening->materials);
    }
    return !opts->animation || json_object_get(opening->animations, opts->animation) ||
           fail_on_name(ctx, scene, "animation", opts->animation, opening->animations);
}

bool is_camera_named(const char *asked, const char *name, size_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", number);
    return strcmp(asked, name) == 0 || strcmp(asked, digits) == 0;
}
