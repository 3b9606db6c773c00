/* A stage's pictures. Beside what open_frame() reads, a frame's query has step=N for every Nth
 * pixel, moving=on for few rays, and draft=on while the subject is being dragged through the set.
 */
#include "app/handles.h"
#include "app/viewer/viewer.h"

#include <math.h>

enum { PLAN_SIDE = 384 };
static const lumat_size THUMBNAIL = {768, 384}, DRAFT_PANORAMA = {256, 128},
                        LOCALIZED = {1024, 512};

/* How finely a set is seen. A saved picture has it in full. */
static lumat_size localized_size(const Viewer *viewer, const Request *request) {
    if (!request_says(request, "save", "") || !lumat_lighting_current_set(viewer->setup.lighting))
        return (lumat_size){0, 0};
    return request_says(request, "draft", "on") ? DRAFT_PANORAMA : LOCALIZED;
}

/* A new exposure, or saving, needs no new picture. */
Reply stage_frame(Viewer *viewer, const Request *request) {
    const lumat_preview_opts opts = {
        sizeof opts, .step = (uint32_t)fminf(fmaxf(request_number(request, "step"), 1), 64),
        .background = localized_size(viewer, request), .weights = viewer->weights,
        .draft = is_moving(request)};
    char *query;
    if (asprintf(&query, "%u %u %d %s %s", viewer->version, opts.background.width,
                 shows_plate(viewer, request), request_text(request, "frame"),
                 request_text(request, "lighting")) < 0)
        return reply_no_memory();
    const lumat_image *picture = viewer->exact;
    const bool is_kept =
        picture && (opts.draft || opts.step == 1) && strcmp(query, viewer->exact_query) == 0;
    free(viewer->exact_query);
    viewer->exact_query = query, viewer->exact = NULL;
    if (!is_kept &&
        lumat_relight_preview(viewer->ctx, viewer->T, viewer->setup.lighting, &opts, &picture))
        return reply_failure(viewer->ctx);
    viewer->exact = is_kept || (opts.step == 1 && !opts.draft) ? picture : NULL;
    return reply_frame(viewer->ctx, request, picture, viewer->weights,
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
    if (lumat_lighting_panorama(viewer->ctx, viewer->setup.lighting,
                                LUMAT_OPTS(lumat_lighting_panorama_opts,
                                           .size = localized_size(viewer, request),
                                           .preview = true),
                                &panorama) ||
        lumat_image_resize(viewer->ctx, panorama,
                           request_says(request, "draft", "on") ? DRAFT_PANORAMA : THUMBNAIL,
                           &small))
        return reply_failure(viewer->ctx);
    return reply_pixels(viewer->ctx, small, automatic_exposure(small), NULL, 0);
}

Reply stage_plan(Viewer *viewer, const Request *request) {
    (void)request;
    const lumat_set *set = lumat_lighting_current_set(viewer->setup.lighting);
    if (!set)
        return reply_text(MHD_HTTP_NOT_FOUND, "no set is loaded");
    const lumat_position *at = lumat_lighting_get(viewer->setup.lighting)->at;
    lumat_position low, high;
    lumat_set_bounds(set, &low, &high);
    const double across = high.at[0] - low.at[0], down = high.at[2] - low.at[2];
    const double pixels_per_unit = (PLAN_SIDE - 1) / fmax(fmax(across, down), 1e-30);
    const lumat_size size = {1 + (uint32_t)(across * pixels_per_unit),
                             1 + (uint32_t)(down * pixels_per_unit)};
    OWNED(image) lumat_image *plan = NULL;
    if (lumat_set_plan(viewer->ctx, set, at ? at->at[1] : 0, size, &plan))
        return reply_failure(viewer->ctx);
    return reply_pixels(viewer->ctx, plan, 0, NULL, 0);
}

Reply stage_normals(Viewer *viewer, const Request *request) {
    (void)request;
    OWNED(image) lumat_image *map = NULL;
    return lumat_normals(viewer->ctx, viewer->T, NULL, &map, NULL)
               ? reply_failure(viewer->ctx)
               : reply_pixels(viewer->ctx, map, 0, NULL, 0);
}
