/* What the page needs to know of the file. */
#include "app/viewer/viewer.h"

static json_t *json_position(lumat_position p) {
    return json_pack("[fff]", p.at[0], p.at[1], p.at[2]);
}
static json_t *json_vector(const float v[3]) { return json_pack("[fff]", v[0], v[1], v[2]); }

static json_t *set_description(const lumat_set *set, const lumat_lighting_value *start) {
    lumat_position low, high;
    lumat_set_bounds(set, &low, &high);
    json_t *from = json_array();
    for (size_t i = 0; i < start->from_count; i++)
        json_array_append_new(from, json_position(start->from[i].position));
    return json_pack("{s:o,s:o,s:o,s:o}", "low", json_position(low), "high", json_position(high),
                     "from", from, "at", json_position(*start->at));
}

static json_t *sequence_description(const lumat_shot_info *frames,
                                    const lumat_lighting_value *start) {
    bool has_panoramas = false;
    for (size_t i = 0; i < start->env_count; i++)
        has_panoramas |= lumat_is_sequence(start->env[i]);
    return json_pack("{s:i,s:i,s:b}", "first", frames->first, "last",
                     frames->first + frames->count - 1, "hasPanoramas", has_panoramas);
}

json_t *without_files(lumat_context *ctx, lumat_lighting_value v) {
    v.env_count = v.set_count = 0, v.weights = v.plate = NULL;
    OWNED(lighting) lumat_lighting *bare = NULL;
    OWNED(text) char *text = NULL;
    return lumat_lighting_new(ctx, &bare) || lumat_lighting_set(ctx, bare, &v) ||
                   lumat_lighting_format(ctx, bare, &text)
               ? NULL
               : json_loads(text, 0, NULL);
}

/* With no panorama, the page starts under its lamps if it has any or was photographed. */
static json_t *lighting_description(const Viewer *viewer) {
    lumat_lighting_value v = *lumat_lighting_get(viewer->start);
    v.env_off |= shines_without_panorama(&v) || (v.env_count == 0 && is_photographed(viewer));
    return without_files(viewer->ctx, v);
}

/* A lighting file that the page has opened, with its defaults filled in, and the names of the set
 * and the weights that are in use. */
Reply check_lighting(Viewer *viewer, const Request *request) {
    OWNED(lighting) lumat_lighting *opened = NULL;
    if (lumat_lighting_new(viewer->ctx, &opened) ||
        lumat_lighting_parse(viewer->ctx, opened, request_text(request, "lighting")))
        return reply_failure(viewer->ctx);
    const lumat_lighting_value *start = lumat_lighting_get(viewer->start);
    json_t *files = json_pack("[o*]", start->weights ? json_text(start->weights) : NULL);
    for (size_t k = 0; k < start->set_count; k++)
        json_array_append_new(files, json_text(start->set[k]));
    return reply_json(json_pack("{s:o,s:o}", "lighting",
                                without_files(viewer->ctx, *lumat_lighting_get(opened)), "files",
                                files));
}

/* The rows of the matrix from linear Rec.709 to the stage's space. */
static json_t *from_screen(const Viewer *viewer) {
    static const float REC709[8] = {0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f, 0.3127f, 0.329f};
    OWNED(image) lumat_image *primaries = NULL;
    if (lumat_image_new(viewer->ctx, (lumat_size){3, 1}, 3, &primaries) ||
        lumat_image_tag(viewer->ctx, primaries, REC709))
        return NULL;
    float *m = lumat_image_pixels(primaries);
    m[0] = m[4] = m[8] = 1;
    return lumat_image_convert(viewer->ctx, primaries, viewer->info.colour_space)
               ? NULL
               : json_pack("[[fff][fff][fff]]", m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5],
                           m[8]);
}

static json_t *stage_description(const Viewer *viewer) {
    const lumat_dome *dome;
    if (lumat_transport_dome(viewer->ctx, viewer->setup.T, &dome))
        return NULL;
    json_t *directions = json_array(), *triangles = json_array();
    for (uint32_t light = 0; light < viewer->info.lights; light++) {
        float d[3];
        lumat_dome_direction(dome, light, d);
        json_array_append_new(directions, json_vector(d));
    }
    for (uint32_t t = 0; t < lumat_dome_triangle_count(dome); t++) {
        uint32_t corners[3];
        lumat_dome_triangle(dome, t, corners);
        json_array_append_new(triangles, json_pack("[iii]", corners[0], corners[1], corners[2]));
    }
    const float(*axes)[3] = viewer->info.camera_axes;
    const lumat_lighting_value *start = lumat_lighting_get(viewer->start);
    const lumat_set *set = lumat_lighting_current_set(viewer->setup.lighting);
    const lumat_shot_info frames = frames_of(viewer->setup.shot);
    return json_pack(
        "{s:o,s:o,s:[ooo],s:o,s:o,s:b,s:b,s:b,s:o,s:o,s:f}", "directions", directions, "triangles",
        triangles, "axes", json_vector(axes[0]), json_vector(axes[1]), json_vector(axes[2]),
        "lighting", lighting_description(viewer), "fromScreen", from_screen(viewer), "hasScene",
        viewer->info.scene_bytes > 0, "isPhotographed", is_photographed(viewer), "hasNormals",
        is_photographed(viewer), "set", set ? set_description(set, start) : json_null(), "frames",
        frames.is_numbered ? sequence_description(&frames, start) : json_null(), "width",
        viewer->info.width);
}

/* With no frame=N any frame will do, so that the page loads although the first has gone. */
Reply describe_file(Viewer *viewer, const Request *request) {
    const char *problem = request_says(request, "frame", "") || !is_stage(viewer)
                              ? NULL
                              : open_frame(viewer, request);
    if (problem)
        return reply_text(MHD_HTTP_BAD_REQUEST, problem);
    const lumat_transport_info *info = &viewer->info;
    return reply_json(json_pack(
        "{s:o,s:[ii],s:[ii],s:f,s:i,s:o}", "name", json_text(basename(viewer->setup.path)),
        "camera", info->camera.width, info->camera.height, "projector", info->projector.width,
        info->projector.height, "exposure", viewer->setup.exposure, "uploadLimit", UPLOAD_LIMIT,
        "stage", is_stage(viewer) ? stage_description(viewer) : json_null()));
}
