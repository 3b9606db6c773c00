#include "export/web/page.h"

#include "base/os/folder.h"
#include "image/colour/screen.h"
#include "lighting/recipe.h"

#include <inttypes.h>
#include <limits.h>

static bool check_text(Context *ctx, const char *what, const char *text) {
    json_auto_t *string = json_string(text ? text : "");
    return string || fail(ctx, LUMAT_ERROR_ARGUMENT, "the page's %s is not UTF-8 text", what);
}

static bool check_options(Context *ctx, LightStage stage, const lumat_web_opts *opts) {
    for (size_t k = 0; k < opts->panorama_count; k++)
        if (!check_text(ctx, "name for a panorama", opts->names[k]) ||
            !check_lighting_space(ctx, opts->panoramas[k]->primaries, stage.file->path,
                                  stage_primaries(stage)))
            return false;
    return check_text(ctx, "title", opts->title) && check_text(ctx, "credit", opts->credit) &&
           check_exposure(ctx, opts->exposure);
}

static json_t *json_vector(Vec3 v) { return json_floats((float[]){v[X], v[Y], v[Z]}, 3); }

static json_t *json_rows(Frame rows) {
    return json_pack("[ooo]", json_vector(rows.s), json_vector(rows.t), json_vector(rows.n));
}

/* These three are web/source.js's Stage and OpenFile, and web/exported.js's Exported. */

static json_t *dome_description(const Dome *dome) {
    json_t *directions = json_array(), *triangles = json_array();
    for (size_t light = 0; light < dome->lights; light++)
        json_array_append_new(directions, json_vector(dome_direction(dome, light)));
    for (const uint32_t *c = dome->triangles;
         c < dome->triangles + 3 * (size_t)dome->triangle_count; c += 3)
        json_array_append_new(triangles, json_pack("[iii]", c[0], c[1], c[2]));
    return json_pack("{s:o,s:o}", "directions", directions, "triangles", triangles);
}

static json_t *stage_description(LightStage stage, json_t *lighting, bool with_normals) {
    const Primaries own = stated_or(stage_primaries(stage), REC709);
    json_t *all = json_pack(
        "{s:o,s:O,s:o,s:b,s:b,s:b,s:n,s:n,s:f}", "axes", json_rows(stage.T->setup.camera.axes),
        "lighting", lighting, "fromScreen", json_rows(colour_matrix(REC709, own)), "hasScene",
        false, "isPhotographed", is_imported(&stage.T->setup), "hasNormals", with_normals, "set",
        "frames", "width",
        stage.T->setup.provenance.pixel_width * stage.T->setup.camera.size.width);
    json_object_update_new(all, dome_description(stage.dome));
    return all;
}

static json_t *file_description(LightStage stage, const lumat_web_opts *opts, json_t *lighting,
                                bool with_normals) {
    const Size size = stage.T->setup.camera.size;
    return json_pack("{s:s,s:s,s:[ii],s:[],s:f,s:i,s:o}", "name", opts->title ? opts->title : "",
                     "credit", opts->credit ? opts->credit : "", "camera", size.width, size.height,
                     "projector", "exposure", opts->exposure, "uploadLimit", 0, "stage",
                     stage_description(stage, lighting, with_normals));
}

static json_t *description(LightStage stage, const lumat_web_opts *opts, json_t *lighting,
                           const PageLights *lights, json_t *tiles, uint64_t hash) {
    const Pinhole *camera = &stage.T->setup.camera;
    json_t *names = json_array(), *solid_angles = json_array();
    for (size_t k = 0; k < opts->panorama_count; k++)
        json_array_append_new(names, json_string(opts->names[k] ? opts->names[k] : ""));
    for (size_t light = 0; light < stage.dome->lights; light++)
        json_array_append_new(solid_angles, json_real(stage.dome->solid_angles[light]));
    const Primaries own = stated_or(stage_primaries(stage), REC709);
    return json_pack("{s:o,s:o?,s:O,s:o,s:o,s:f,s:[ff],s:o,s:s,s:o}", "file",
                     file_description(stage, opts, lighting, lights->with_normals), "fineDome",
                     lights->fine ? dome_description(lights->fine) : NULL, "tiles", tiles,
                     "panoramas", names, "solidAngles", solid_angles, "pitch",
                     pixel_cone(camera).angle, "centre", camera->centre.x, camera->centre.y,
                     "toScreen", json_rows(colour_matrix(own, REC709)), "folder", CHUNK_FOLDER,
                     "stamp", json_sprintf("%" PRIx64, hash));
}

/* A page's options, with its lighting's environment as the first panorama. */
typedef struct {
    lumat_web_opts opts;
    LIST(const Image *) panoramas;
    LIST(const char *) names;
    char *name;
    Lighting given;
    json_t *lighting; /* It names no files, since the page is for anyone to see. */
} PageStart;

static void page_start_free(PageStart *start) {
    free((void *)start->panoramas.items);
    free((void *)start->names.items);
    free(start->name);
    json_decref(start->lighting);
}

static bool add_environment(Context *ctx, Recipe *recipe, const Lighting *lighting,
                            PageStart *start) {
    const Image *seen = environment_panorama(ctx, &lighting->environment, &recipe->files->localized,
                                             (Size){0}, false);
    const char *name = recipe->value.env_count > 0 ? basename(*recipe->value.env) : "",
               *dot = strrchr(name, '.');
    start->name = format_text(ctx, "%.*s", dot && dot > name ? (int)(dot - name) : INT_MAX, name);
    return seen && start->name && LIST_PUSH(ctx, &start->panoramas, seen) &&
           LIST_PUSH(ctx, &start->names, start->name);
}

static bool find_start(Context *ctx, LightStage stage, PageStart *start) {
    lumat_web_opts *opts = &start->opts;
    Lighting lighting = {0};
    if (opts->panorama_count > 0 && !(opts->panoramas && opts->names))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the page's panoramas need images and names");
    if ((opts->lighting &&
         !recipe_resolve(ctx, opts->lighting, stage_primaries(stage), &lighting)) ||
        (has_environment(&lighting) && !add_environment(ctx, opts->lighting, &lighting, start)))
        return false;
    for (size_t k = 0; k < opts->panorama_count; k++)
        if (!LIST_PUSH(ctx, &start->panoramas, opts->panoramas[k]) ||
            !LIST_PUSH(ctx, &start->names, opts->names[k]))
            return false;
    if (lighting.weights)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "a page is lit by panoramas and lamps, and not by a dome's weights");
    start->given = lighting;
    opts->panoramas = start->panoramas.items, opts->names = start->names.items,
    opts->panorama_count = start->names.count;
    const LightingValue shown = {.rotate = lighting.rotate,
                                 .lamps = lighting.lamps,
                                 .lamp_count = lighting.lamp_count,
                                 .background = true,
                                 .dome_only = true,
                                 .env_off = lighting.environment_off || opts->panorama_count == 0};
    return (start->lighting = value_as_json(&(Context){0}, &shown, NULL)) || out_of_memory(ctx, 0);
}

static bool write_page(Context *ctx, LightStage stage, const PageStart *start, const char *folder) {
    const lumat_web_opts *opts = &start->opts;
    SCOPED(page_lights_free) PageLights lights = {{stage.T, stage.dome}};
    SCOPED(chunks_discard) Chunks chunks = {0};
    if (!container_verify(ctx, stage.file) || !page_lights_open(ctx, &start->given, &lights) ||
        !chunks_open(ctx, folder, &chunks))
        return false;
    for (size_t k = 0; k < opts->panorama_count; k++)
        if (!write_panorama(ctx, opts->panoramas[k], page_dome(&lights)->lights, opts->exposure, k,
                            &chunks))
            return false;
    json_auto_t *tiles = write_levels(ctx, &lights, &chunks);
    json_auto_t *all =
        tiles ? description(stage, opts, start->lighting, &lights, tiles, chunks.stamp) : NULL;
    return tiles && container_is_unchanged(ctx, stage.file) && write_index(ctx, folder, all) &&
           chunks_commit(ctx, &chunks);
}

bool export_page(Context *ctx, LightStage stage, const lumat_web_opts *opts, const char *folder) {
    const bool is_new = !file_exists(folder);
    SCOPED(page_start_free) PageStart start = {*opts};
    if (!find_start(ctx, stage, &start) || !check_options(ctx, stage, &start.opts) ||
        !folder_make(ctx, folder))
        return false;
    if (has_pass(&stage.T->setup, PASS_GROUND))
        warn(ctx, "%s: the page shows its ground as part of the subject", stage.file->path);
    const bool ok = write_page(ctx, stage, &start, folder);
    if (!ok && is_new)
        folder_remove(folder);
    return ok;
}
