/* What the page needs to know of the file. */
#include "app/viewer/sequence.h"

static json_t *json_position(lumat_position p) {
    return json_pack("[fff]", p.at[0], p.at[1], p.at[2]);
}
static json_t *json_vector(const float v[3]) { return json_pack("[fff]", v[0], v[1], v[2]); }

static json_t *set_description(const Viewer *viewer) {
    lumat_position low, high;
    lumat_set_bounds(viewer->setup.set, &low, &high);
    json_t *from = json_array();
    for (size_t i = 0; i < viewer->source_count; i++)
        json_array_append_new(from, json_position(viewer->setup.from[i]));
    return json_pack("{s:o,s:o,s:o,s:o}", "low", json_position(low), "high", json_position(high),
                     "from", from, "at", json_position(viewer->setup.at));
}

static json_t *sequence_description(const Viewer *viewer) {
    const ViewSetup *setup = &viewer->setup;
    bool has_panoramas = false;
    for (size_t i = 0; i < setup->panorama_count; i++)
        has_panoramas |= names_a_sequence(setup, setup->panoramas[i]);
    return json_pack("{s:i,s:i,s:b}", "first", setup->first_frame, "last", setup->last_frame,
                     "hasPanoramas", has_panoramas);
}

static json_t *stage_description(const Viewer *viewer) {
    json_t *directions = json_array(), *triangles = json_array();
    for (uint32_t light = 0; light < viewer->info.lights; light++) {
        float d[3];
        lumat_dome_direction(viewer->dome, light, d);
        json_array_append_new(directions, json_vector(d));
    }
    for (uint32_t t = 0; t < lumat_dome_triangle_count(viewer->dome); t++) {
        uint32_t corners[3];
        lumat_dome_triangle(viewer->dome, t, corners);
        json_array_append_new(triangles, json_pack("[iii]", corners[0], corners[1], corners[2]));
    }
    const float(*axes)[3] = viewer->info.camera_axes;
    return json_pack(
        "{s:o,s:o,s:[ooo],s:f,s:b,s:b,s:b,s:b,s:b,s:o,s:i,s:o}", "directions", directions,
        "triangles", triangles, "axes", json_vector(axes[0]), json_vector(axes[1]),
        json_vector(axes[2]), "rotate", viewer->setup.rotate, "hasScene",
        viewer->info.scene_bytes > 0, "sharp", !viewer->setup.dome_only, "isPhotographed",
        is_photographed(viewer), "hasNormals", is_photographed(viewer), "startsWithLamp",
        is_photographed(viewer) && viewer->setup.panorama_count == 0, "set",
        viewer->setup.set ? set_description(viewer) : json_null(), "mostLamps", MOST_LAMPS,
        "frames", viewer->setup.name_frame ? sequence_description(viewer) : json_null());
}

/* With no frame=N any frame will do, so that the page loads although the first has gone. */
Reply describe_file(Viewer *viewer, const Request *request) {
    const char *problem =
        request_says(request, "frame", "") ? NULL : open_frame(viewer, request, false);
    if (problem)
        return reply_text(MHD_HTTP_BAD_REQUEST, problem);
    const lumat_transport_info *info = &viewer->info;
    return reply_json(json_pack(
        "{s:o,s:[ii],s:[ii],s:f,s:i,s:o}", "name", json_text(base_name(viewer->setup.path)),
        "camera", info->camera.width, info->camera.height, "projector", info->projector.width,
        info->projector.height, "exposure", viewer->setup.exposure, "uploadLimit", UPLOAD_LIMIT,
        "stage", is_stage(viewer) ? stage_description(viewer) : json_null()));
}
