/* A stage's pictures. A frame's query has: sky=on|off, rotate, at, lamp, strength, background=on,
 * step=N for every Nth pixel, and draft=on while the subject is being dragged. */
#include "cli/handles.h"
#include "viewer.h"

#include <math.h>
#include <string.h>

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
    return json_pack("{s:o,s:o,s:[ooo],s:f,s:o}", "directions", directions, "triangles", triangles,
                     "axes", json_vector(axes[0]), json_vector(axes[1]), json_vector(axes[2]),
                     "rotate", viewer->setup.rotate, "set",
                     viewer->setup.set ? set_description(viewer) : json_null());
}

static lumat_position subject_of(const Viewer *viewer, const Request *request) {
    lumat_position subject = viewer->setup.at;
    request_numbers(request, "at", subject.at, 3);
    return subject;
}

static const lumat_image *as_shot(const Viewer *viewer) {
    return viewer->sources[0].image ? viewer->sources[0].image : viewer->setup.default_panorama;
}

/* The panorama at the subject. The viewer owns it. */
static lumat_status surroundings(Viewer *viewer, const Request *request,
                                 const lumat_image **panorama) {
    *panorama = as_shot(viewer);
    if (!viewer->setup.set)
        return LUMAT_OK;
    const lumat_position at = subject_of(viewer, request);
    const double *before = viewer->localized_at.at;
    const lumat_size own = lumat_image_size(*panorama),
                     most = request_says(request, "draft", "on") ? DRAFT : LOCALIZED;
    const lumat_size size =
        own.width <= most.width || !request_says(request, "save", "") ? own : most;
    if (!viewer->localized || lumat_image_size(viewer->localized).width < size.width ||
        at.at[0] != before[0] || at.at[1] != before[1] || at.at[2] != before[2]) {
        lumat_image *made;
        const lumat_status status =
            lumat_localize(viewer->ctx, viewer->setup.set, at,
                           LUMAT_OPTS(lumat_localize_opts, .size = size), &made);
        if (status != LUMAT_OK)
            return status;
        lumat_image_free(viewer->localized);
        viewer->localized = made;
        viewer->localized_at = at;
    }
    *panorama = viewer->localized;
    return LUMAT_OK;
}

static lumat_status find_sky_weights(Viewer *viewer, const Request *request) {
    const float rotate = request_number(request, "rotate");
    if (request_says(request, "sky", "off")) {
        memset(viewer->weights, 0, viewer->info.lights * sizeof(float[3]));
        return LUMAT_OK;
    }
    return viewer->setup.set
               ? lumat_set_weights(
                     viewer->ctx, viewer->setup.set, viewer->dome, subject_of(viewer, request),
                     LUMAT_OPTS(lumat_set_weights_opts, .rotate = rotate), viewer->weights)
               : lumat_dome_weights(viewer->ctx, viewer->dome, as_shot(viewer),
                                    LUMAT_OPTS(lumat_panorama_opts, .rotate = rotate),
                                    viewer->weights);
}

static lumat_status add_lamp(Viewer *viewer, const Request *request) {
    const size_t count = 3 * (size_t)viewer->info.lights;
    float *lamp = viewer->weights + count;
    double direction[3];
    if (!request_numbers(request, "lamp", direction, 3))
        return LUMAT_OK;
    const lumat_status status = lumat_dome_lamp_weights(viewer->ctx, viewer->dome, direction, lamp);
    const float irradiance = exp2f(request_number(request, "strength"));
    for (size_t k = 0; status == LUMAT_OK && k < count; k++)
        viewer->weights[k] += irradiance * lamp[k];
    return status;
}

/* Every `step`th pixel of the picture. */
static lumat_status thin_out(Viewer *viewer, uint32_t step, lumat_image **thinned) {
    const lumat_size full = viewer->info.camera,
                     size = {(full.width + step - 1) / step, (full.height + step - 1) / step};
    const lumat_status status = lumat_image_new(viewer->ctx, size, 4, thinned);
    if (status != LUMAT_OK)
        return status;
    float *to = lumat_image_pixels(*thinned);
    for (uint32_t y = 0; y < size.height; y++) {
        const float *row = lumat_image_pixels(viewer->picture) +
                           4 * (size_t)full.width * ((2 * y + 1) * full.height / (2 * size.height));
        for (uint32_t x = 0; x < size.width; x++, to += 4)
            memcpy(to, row + 4 * (size_t)((2 * x + 1) * full.width / (2 * size.width)),
                   sizeof(float[4]));
    }
    return LUMAT_OK;
}

static bool background_failed(Viewer *viewer, const Request *request, lumat_image *picture) {
    const lumat_image *panorama;
    return request_says(request, "background", "on") &&
           (surroundings(viewer, request, &panorama) ||
            lumat_fill_background(
                viewer->ctx, viewer->setup.T, panorama,
                LUMAT_OPTS(lumat_panorama_opts, .rotate = request_number(request, "rotate")),
                picture));
}

Reply stage_frame(Viewer *viewer, const Request *request) {
    lumat_context *ctx = viewer->ctx;
    const uint32_t step = (uint32_t)fminf(fmaxf(request_number(request, "step"), 1), 64);
    OWNED(image) lumat_image *thinned = NULL;
    if (find_sky_weights(viewer, request) || add_lamp(viewer, request) ||
        lumat_relight_weights(ctx, viewer->setup.T, viewer->weights, viewer->info.lights,
                              viewer->picture) ||
        (step > 1 && thin_out(viewer, step, &thinned)))
        return reply_failure(ctx);
    lumat_image *picture = thinned ? thinned : viewer->picture;
    return background_failed(viewer, request, picture)
               ? reply_failure(ctx)
               : reply_frame(ctx, request, picture, viewer->weights,
                             3 * (size_t)viewer->info.lights);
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
    if (surroundings(viewer, request, &panorama) ||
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
