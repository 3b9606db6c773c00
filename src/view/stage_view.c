/* A stage's pictures. A frame's query has: sky=on|off, rotate, at, lamp, strength, size,
 * background=on, sharp=on|off, step=N for every Nth pixel, moving=on for few rays, and draft=on
 * while the subject is being dragged. */
#include "handles.h"
#include "viewer.h"

#include <math.h>

enum { PLAN_SIDE = 384 };
static const lumat_size DRAFT = {256, 128}, LOCALIZED = {1024, 512}, THUMBNAIL = {768, 384};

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

json_t *stage_description(const Viewer *viewer) {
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
    return json_pack("{s:o,s:o,s:[ooo],s:f,s:b,s:b,s:o}", "directions", directions, "triangles",
                     triangles, "axes", json_vector(axes[0]), json_vector(axes[1]),
                     json_vector(axes[2]), "rotate", viewer->setup.rotate, "hasScene",
                     viewer->info.scene_bytes > 0, "sharp", !viewer->setup.dome_only, "set",
                     viewer->setup.set ? set_description(viewer) : json_null());
}

static lumat_position subject_of(const Viewer *viewer, const Request *request) {
    lumat_position subject = viewer->setup.at;
    request_numbers(request, "at", subject.at, 3);
    return subject;
}

/* How finely a set is seen. A saved picture has it in full. */
static lumat_size localized_size(const Request *request) {
    if (!request_says(request, "save", ""))
        return (lumat_size){0, 0};
    return request_says(request, "draft", "on") ? DRAFT : LOCALIZED;
}

static FrameSettings settings_of(const Viewer *viewer, const Request *request) {
    FrameSettings settings = {
        .at = subject_of(viewer, request),
        .rotate = request_number(request, "rotate"),
        .sky = !request_says(request, "sky", "off"),
        .background = request_says(request, "background", "on"),
        .sharp = viewer->setup.dome_only ? request_says(request, "sharp", "on")
                                         : !request_says(request, "sharp", "off"),
        .lamp_stops = request_number(request, "strength"),
        .lamp_degrees = request_number(request, "size"),
        .localized = viewer->setup.set ? localized_size(request) : (lumat_size){0, 0}};
    settings.has_lamp = request_numbers(request, "lamp", settings.lamp.at, 3);
    return settings;
}

static bool same_position(lumat_position a, lumat_position b) {
    return a.at[0] == b.at[0] && a.at[1] == b.at[1] && a.at[2] == b.at[2];
}

static bool same_settings(const FrameSettings *a, const FrameSettings *b) {
    return same_position(a->at, b->at) && a->rotate == b->rotate && a->sky == b->sky &&
           a->background == b->background && a->sharp == b->sharp && a->has_lamp == b->has_lamp &&
           same_position(a->lamp, b->lamp) && a->lamp_stops == b->lamp_stops &&
           a->lamp_degrees == b->lamp_degrees && a->localized.width == b->localized.width;
}

/* The lamp stays where the user put it while the panorama turns. */
static lumat_status place_lamp(Viewer *viewer, const FrameSettings *settings) {
    const float strength = exp2f(settings->lamp_stops);
    const float irradiance[3] = {strength, strength, strength};
    lumat_lighting_clear_lamps(viewer->lighting);
    if (!settings->has_lamp)
        return LUMAT_OK;
    return lumat_lighting_add_lamp(viewer->ctx, viewer->lighting, settings->lamp.at,
                                   LUMAT_OPTS(lumat_lamp_opts, .irradiance = irradiance,
                                              .fixed = true, .degrees = settings->lamp_degrees));
}

/* NULL if it fails. */
static const lumat_image *make_frame(Viewer *viewer, const FrameSettings *settings, uint32_t step,
                                     bool moving) {
    lumat_lighting *lighting = viewer->lighting;
    viewer->exact = NULL;
    lumat_lighting_set_position(lighting, settings->at.at);
    lumat_lighting_set_environment_light(lighting, settings->sky);
    lumat_lighting_set_background(lighting, settings->background);
    lumat_lighting_set_dome_only(lighting, !settings->sharp);
    const lumat_image *picture;
    if (lumat_lighting_set_rotation(viewer->ctx, lighting, settings->rotate) ||
        place_lamp(viewer, settings) ||
        lumat_relight_preview(viewer->ctx, viewer->setup.T, lighting,
                              LUMAT_OPTS(lumat_preview_opts, .step = step, .draft = moving,
                                         .background = settings->localized,
                                         .weights = viewer->weights),
                              &picture))
        return NULL;
    if (step == 1 && !moving) {
        viewer->exact = picture;
        viewer->exact_settings = *settings;
    }
    return picture;
}

/* A new exposure, or saving, needs no new picture. */
Reply stage_frame(Viewer *viewer, const Request *request) {
    const FrameSettings settings = settings_of(viewer, request);
    const uint32_t step = (uint32_t)fminf(fmaxf(request_number(request, "step"), 1), 64);
    const bool moving = is_moving(request);
    const lumat_image *picture =
        viewer->exact && (moving || step == 1) && same_settings(&settings, &viewer->exact_settings)
            ? viewer->exact
            : make_frame(viewer, &settings, step, moving);
    return picture ? reply_frame(viewer->ctx, request, picture, viewer->weights,
                                 3 * (size_t)viewer->info.lights)
                   : reply_failure(viewer->ctx);
}

/* The stops that bring the geometric mean to a middle grey. */
static float automatic_exposure(lumat_image *image) {
    const lumat_size size = lumat_image_size(image);
    const size_t count = (size_t)size.width * size.height * lumat_image_channels(image), step = 7;
    const float *values = lumat_image_pixels(image);
    double stops = 0, lit = 0;
    for (size_t k = 0; k < count; k += step)
        if (values[k] > 0)
            stops += log2f(values[k]), lit++;
    return lit > 0 ? (float)(-3 - stops / lit) : 0;
}

/* Before rotation, which the page does by sliding it. */
Reply stage_panorama(Viewer *viewer, const Request *request) {
    const lumat_image *panorama;
    OWNED(image) lumat_image *small = NULL;
    const lumat_position subject = subject_of(viewer, request);
    viewer->exact = NULL;
    lumat_lighting_set_position(viewer->lighting, subject.at);
    if (lumat_lighting_panorama(viewer->ctx, viewer->lighting,
                                LUMAT_OPTS(lumat_lighting_panorama_opts,
                                           .size = localized_size(request), .preview = true),
                                &panorama) ||
        lumat_image_resize(viewer->ctx, panorama,
                           request_says(request, "draft", "on") ? DRAFT : THUMBNAIL, &small))
        return reply_failure(viewer->ctx);
    return reply_pixels(viewer->ctx, small, automatic_exposure(small), NULL, 0);
}

Reply stage_plan(Viewer *viewer, const Request *request) {
    if (!viewer->setup.set)
        return reply_text(MHD_HTTP_NOT_FOUND, "no set is loaded");
    lumat_position low, high;
    lumat_set_bounds(viewer->setup.set, &low, &high);
    const double across = high.at[0] - low.at[0], down = high.at[2] - low.at[2];
    const double pixels_per_unit = (PLAN_SIDE - 1) / fmax(fmax(across, down), 1e-30);
    const lumat_size size = {1 + (uint32_t)(across * pixels_per_unit),
                             1 + (uint32_t)(down * pixels_per_unit)};
    OWNED(image) lumat_image *plan = NULL;
    if (lumat_set_plan(viewer->ctx, viewer->setup.set, subject_of(viewer, request).at[1], size,
                       &plan))
        return reply_failure(viewer->ctx);
    return reply_pixels(viewer->ctx, plan, 0, NULL, 0);
}
