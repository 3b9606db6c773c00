/* Painting, matching a reference, and the panorama's own lamps. Beside what open_frame() reads,
 * each query has what its function says. The page keeps the lighting, so a new one goes back to it.
 */
#include "app/viewer/viewer.h"

#include <math.h>

enum { MOST_POINTS = 1000 };

static json_t *json_triple(const double v[3]) { return json_pack("[fff]", v[0], v[1], v[2]); }

static json_t *found_lighting(const Viewer *viewer) {
    return without_files(viewer->ctx, *lumat_lighting_get(viewer->setup.lighting));
}

/* points=X,Y,X,Y..., count=N, radius=PIXELS, keep=FACTOR and colour=R,G,B. */
Reply stage_paint(Viewer *viewer, const Request *request) {
    double points[2 * MOST_POINTS];
    lumat_stroke stroke = {sizeof stroke, points,
                           (size_t)fminf(fmaxf(request_number(request, "count"), 0), MOST_POINTS),
                           request_number(request, "radius"), request_number(request, "keep")};
    request_numbers(request, "colour", stroke.colour, 3);
    stroke.count = request_numbers(request, "points", points, 2 * stroke.count) ? stroke.count : 0;
    return lumat_paint(viewer->ctx, viewer->T, &stroke, viewer->setup.lighting)
               ? reply_failure(viewer->ctx)
               : reply_json(found_lighting(viewer));
}

/* point=X,Y. */
Reply stage_highlight(Viewer *viewer, const Request *request) {
    double point[2] = {NAN, NAN}, direction[3];
    request_numbers(request, "point", point, 2);
    return lumat_highlight_direction(viewer->ctx, viewer->T, point[0], point[1], direction)
               ? reply_failure(viewer->ctx)
               : reply_json(json_triple(direction));
}

static Reply no_reference(void) {
    return reply_text(MHD_HTTP_NOT_FOUND, "no reference picture is open");
}

/* find=sky|turn|change, and lamps=N. */
Reply stage_match(Viewer *viewer, const Request *request) {
    if (!viewer->reference.image)
        return no_reference();
    const lumat_match_opts opts = {
        sizeof opts,
        .find = request_says(request, "find", "turn")     ? LUMAT_FIND_TURN
                : request_says(request, "find", "change") ? LUMAT_FIND_CHANGE
                                                          : LUMAT_FIND_SKY,
        .lamps = (uint32_t)fminf(fmaxf(request_number(request, "lamps"), 0), 1000)};
    lumat_match_result result = {sizeof result};
    if (lumat_match(viewer->ctx, viewer->T, viewer->reference.image, &opts, viewer->setup.lighting,
                    &result))
        return reply_failure(viewer->ctx);
    return reply_json(json_pack("{s:o,s:f,s:b}", "lighting", found_lighting(viewer), "error",
                                result.error, "isPoor", result.is_poor));
}

Reply stage_reference(Viewer *viewer, const Request *request) {
    OWNED(image) lumat_image *fitted = NULL;
    if (!viewer->reference.image)
        return no_reference();
    return lumat_image_resize(viewer->ctx, viewer->reference.image, viewer->info.camera, &fitted)
               ? reply_failure(viewer->ctx)
               : reply_pixels(viewer->ctx, fitted, request_number(request, "exposure"), NULL, 0);
}

Reply stage_env_lamps(Viewer *viewer, const Request *request) {
    (void)request;
    lumat_env_lamp lamps[LUMAT_MOST_ENV_LAMPS];
    size_t count;
    if (lumat_lighting_env_lamps(viewer->ctx, viewer->setup.lighting, lamps, &count))
        return reply_failure(viewer->ctx);
    json_t *list = json_array();
    for (size_t k = 0; k < count; k++) {
        const lumat_lamp_edit *edit = &lamps[k].edit;
        json_array_append_new(list,
                              json_pack("{s:{s:o,s:o,s:f,s:o,s:b},s:o}", "edit", "near",
                                        json_triple(edit->near), "to", json_triple(edit->to),
                                        "gain", edit->gain, "tint", json_triple(edit->tint), "off",
                                        edit->off, "seen", json_triple(lamps[k].seen)));
    }
    return reply_json(list);
}

/* save=NAME. A panorama is light and not a picture, so it takes no exposure. */
Reply stage_baked(Viewer *viewer, const Request *request) {
    OWNED(image) lumat_image *panorama = NULL;
    Reply file = {MHD_HTTP_OK, "application/octet-stream"};
    return lumat_lighting_bake(viewer->ctx, viewer->setup.lighting, (lumat_size){0, 0},
                               &panorama) ||
                   lumat_image_encode(viewer->ctx, panorama, request_text(request, "save"), NULL,
                                      &file.data, &file.size)
               ? reply_failure(viewer->ctx)
               : file;
}
