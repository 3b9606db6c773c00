/* New panoramas, patterns and plates, from the disk or from the page. */
#include "app/viewer/viewer.h"

static Reply describe_sources(const Viewer *viewer) {
    json_t *names = json_array();
    const char *problem = "";
    for (const Source *source = viewer->sources; source < viewer->sources + viewer->source_count;
         source++) {
        json_array_append_new(names, json_text(source->name));
        problem = *problem ? problem : source->problem;
    }
    return reply_json(json_pack("{s:i,s:o,s:o,s:o}", "version", viewer->version, "names", names,
                                "plate", json_text(viewer->plate.name), "problem",
                                json_text(*problem ? problem : viewer->plate.problem)));
}

Reply report_changes(Viewer *viewer, const Request *request) {
    (void)request;
    bool changed = false;
    for (size_t i = 0; i < viewer->source_count; i++)
        changed |= source_refresh(viewer->ctx, &viewer->sources[i]) == CHANGED;
    changed |= source_refresh(viewer->ctx, &viewer->plate) == CHANGED;
    viewer->version += changed;
    return describe_sources(viewer);
}

/* It may say as=plate or as=reference. On a set, a panorama replaces the first one. */
Reply take_upload(Viewer *viewer, const Request *request) {
    const bool is_plate = request_says(request, "as", "plate"),
               is_reference = request_says(request, "as", "reference");
    if ((is_plate || is_reference) && !is_stage(viewer))
        return reply_text(MHD_HTTP_BAD_REQUEST, is_plate ? "a plate is for a light stage"
                                                         : "a reference is for a light stage");
    Source *source = is_plate       ? &viewer->plate
                     : is_reference ? &viewer->reference
                                    : &viewer->sources[is_stage(viewer) ? 0 : side_of(request)];
    if (source_upload(viewer->ctx, source, request))
        return reply_failure(viewer->ctx);
    viewer->version++;
    return describe_sources(viewer);
}
