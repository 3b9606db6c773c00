#include "viewer.h"

#include <stdlib.h>

static bool is_stage(const Viewer *viewer) { return viewer->info.kind == LUMAT_KIND_STAGE; }

/* After a source has changed. */
static lumat_status apply_sources(Viewer *viewer) {
    viewer->version++;
    viewer->exact = NULL;
    if (!is_stage(viewer))
        return LUMAT_OK;
    if (!viewer->setup.set) {
        const lumat_image *given = viewer->sources[0].image;
        lumat_lighting_use_panorama(viewer->lighting,
                                    given ? given : viewer->setup.default_panorama);
        return LUMAT_OK;
    }
    lumat_lighting_use_set(viewer->lighting, viewer->setup.set);
    const lumat_image **panoramas = calloc(viewer->source_count + 1, sizeof(lumat_image *));
    for (size_t i = 0; panoramas && i < viewer->source_count; i++)
        panoramas[i] = viewer->sources[i].image;
    const lumat_status status =
        panoramas ? lumat_set_project_turned(viewer->ctx, viewer->setup.set, panoramas,
                                             viewer->setup.from, viewer->setup.turns,
                                             viewer->source_count)
                  : LUMAT_ERROR_MEMORY;
    free(panoramas);
    return status;
}

const char *viewer_open(lumat_context *ctx, const ViewSetup *setup, Viewer *viewer) {
    *viewer = (Viewer){ctx, *setup, .info.struct_size = sizeof viewer->info};
    lumat_transport_describe(setup->T, &viewer->info);
    const size_t count = !is_stage(viewer)           ? 2
                         : setup->panorama_count > 0 ? setup->panorama_count
                                                     : 1;
    viewer->sources = calloc(count, sizeof(Source));
    viewer->weights = calloc(viewer->info.lights + 1, sizeof(float[3]));
    if (!viewer->sources || !viewer->weights)
        return "out of memory";
    viewer->source_count = count;
    for (size_t i = 0; i < count; i++) {
        Source *source = &viewer->sources[i];
        source->is_panorama = is_stage(viewer);
        source->path = i < setup->panorama_count ? setup->panoramas[i]
                       : i == PROJECTOR_SIDE     ? setup->pattern
                                                 : NULL;
        if (source_refresh(ctx, source) == UNREADABLE)
            return source->problem;
    }
    const bool failed =
        is_stage(viewer) &&
        (lumat_transport_dome(ctx, setup->T, &viewer->dome) ||
         lumat_lighting_new(ctx, &viewer->lighting) ||
         lumat_lighting_set_scale(ctx, viewer->lighting, setup->scale) || apply_sources(viewer));
    return failed ? lumat_context_error(ctx) : NULL;
}

void viewer_close(Viewer *viewer) {
    for (size_t i = 0; i < viewer->source_count; i++)
        lumat_image_free(viewer->sources[i].image);
    free(viewer->sources);
    free(viewer->weights);
    lumat_lighting_free(viewer->lighting);
}

Reply describe_file(Viewer *viewer, const Request *request) {
    (void)request;
    const lumat_transport_info *info = &viewer->info;
    return reply_json(json_pack(
        "{s:o,s:[ii],s:[ii],s:f,s:i,s:o}", "name", json_text(base_name(viewer->setup.path)),
        "camera", info->camera.width, info->camera.height, "projector", info->projector.width,
        info->projector.height, "exposure", viewer->setup.exposure, "uploadLimit", UPLOAD_LIMIT,
        "stage", is_stage(viewer) ? stage_description(viewer) : json_null()));
}

static Reply describe_sources(const Viewer *viewer) {
    json_t *names = json_array();
    const char *problem = "";
    for (const Source *source = viewer->sources; source < viewer->sources + viewer->source_count;
         source++) {
        json_array_append_new(names, json_text(source->name));
        problem = *problem ? problem : source->problem;
    }
    return reply_json(json_pack("{s:i,s:o,s:o}", "version", viewer->version, "names", names,
                                "problem", json_text(problem)));
}

Reply report_changes(Viewer *viewer, const Request *request) {
    (void)request;
    bool changed = false;
    for (size_t i = 0; i < viewer->source_count; i++)
        changed |= source_refresh(viewer->ctx, &viewer->sources[i]) == CHANGED;
    return changed && apply_sources(viewer) ? reply_failure(viewer->ctx) : describe_sources(viewer);
}

/* On a set, an upload replaces the first panorama. */
Reply take_upload(Viewer *viewer, const Request *request) {
    Source *source = &viewer->sources[is_stage(viewer) ? 0 : side_of(request)];
    return source_upload(viewer->ctx, source, request) || apply_sources(viewer)
               ? reply_failure(viewer->ctx)
               : describe_sources(viewer);
}
