/* A stage's pictures. Beside its settings, a frame's query has frame=N, plate=on|off, step=N for
 * every Nth pixel, and moving=on for few rays. */
#include "app/handles.h"
#include "app/viewer/sequence.h"

#include <math.h>

enum { PLAN_SIDE = 384 };
static const lumat_size THUMBNAIL = {768, 384};

/* The lighting resamples each plate that it is given, so it is given one only once. */
static void show_plate(Viewer *viewer, bool shown) {
    if (shown == viewer->lighting_has_plate)
        return;
    viewer->exact = NULL;
    viewer->lighting_has_plate = shown;
    lumat_lighting_use_plate(viewer->lighting, shown ? viewer->plate.image : NULL);
}

/* NULL if it fails. */
static const lumat_image *make_frame(Viewer *viewer, const FrameSettings *settings, uint32_t step,
                                     bool moving) {
    viewer->exact = NULL;
    const lumat_image *picture;
    if (set_lighting(viewer->ctx, settings, viewer->lighting) ||
        lumat_relight_preview(viewer->ctx, viewer->T, viewer->lighting,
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
    const bool has_plate = shows_plate(viewer, request);
    const char *problem = open_frame(viewer, request, has_plate);
    if (problem)
        return reply_text(MHD_HTTP_BAD_REQUEST, problem);
    show_plate(viewer, has_plate);
    FrameSettings settings;
    if (read_settings(viewer->ctx, &viewer->setup, request, &settings))
        return reply_failure(viewer->ctx);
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
    const char *problem = open_frame(viewer, request, false);
    if (problem)
        return reply_text(MHD_HTTP_BAD_REQUEST, problem);
    const lumat_image *panorama;
    OWNED(image) lumat_image *small = NULL;
    const lumat_position subject = subject_of(&viewer->setup, request);
    viewer->exact = NULL;
    lumat_lighting_set_position(viewer->lighting, subject.at);
    if (lumat_lighting_panorama(viewer->ctx, viewer->lighting,
                                LUMAT_OPTS(lumat_lighting_panorama_opts,
                                           .size = localized_size(request), .preview = true),
                                &panorama) ||
        lumat_image_resize(viewer->ctx, panorama,
                           request_says(request, "draft", "on") ? DRAFT_PANORAMA : THUMBNAIL,
                           &small))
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
    if (lumat_set_plan(viewer->ctx, viewer->setup.set, subject_of(&viewer->setup, request).at[1],
                       size, &plan))
        return reply_failure(viewer->ctx);
    return reply_pixels(viewer->ctx, plan, 0, NULL, 0);
}

Reply stage_normals(Viewer *viewer, const Request *request) {
    const char *problem = open_frame(viewer, request, false);
    if (problem)
        return reply_text(MHD_HTTP_BAD_REQUEST, problem);
    OWNED(image) lumat_image *map = NULL;
    return lumat_normals(viewer->ctx, viewer->T, NULL, &map, NULL)
               ? reply_failure(viewer->ctx)
               : reply_pixels(viewer->ctx, map, 0, NULL, 0);
}
