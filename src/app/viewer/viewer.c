#include "app/viewer/viewer.h"

#include <stdlib.h>

lumat_status apply_panoramas(Viewer *viewer) {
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

/* The next frame that shows the plate gives it to the lighting. */
void apply_plate(Viewer *viewer) {
    viewer->exact = NULL;
    viewer->lighting_has_plate = false;
    lumat_lighting_use_plate(viewer->lighting, NULL);
}

/* With the first frame's file. */
static bool open_source(Viewer *viewer, SourceKind kind, const char *path, Source *source) {
    *source = (Source){kind, .path = path};
    if (!path)
        return true;
    char file[FILE_BYTES];
    frame_file_name(&viewer->setup, path, viewer->setup.first_frame, file);
    return source_switch(viewer->ctx, source, file, viewer->cause) != UNREADABLE;
}

const char *viewer_open(lumat_context *ctx, const ViewSetup *setup, Viewer *viewer) {
    *viewer = (Viewer){ctx, *setup, setup->T, .info.struct_size = sizeof viewer->info};
    frame_file_name(setup, setup->path, setup->first_frame, viewer->file);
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
        const char *path = i < setup->panorama_count ? setup->panoramas[i]
                           : i == PROJECTOR_SIDE     ? setup->pattern
                                                     : NULL;
        if (!open_source(viewer, is_stage(viewer) ? SOURCE_PANORAMA : SOURCE_PATTERN, path,
                         &viewer->sources[i]))
            return viewer->cause;
    }
    if (!open_source(viewer, SOURCE_PLATE, setup->plate, &viewer->plate))
        return viewer->cause;
    const bool failed =
        is_stage(viewer) &&
        (lumat_transport_dome(ctx, setup->T, &viewer->dome) ||
         lumat_lighting_new(ctx, &viewer->lighting) ||
         lumat_lighting_set_scale(ctx, viewer->lighting, setup->scale) || apply_panoramas(viewer));
    return failed ? lumat_context_error(ctx) : NULL;
}

void viewer_close(Viewer *viewer) {
    for (size_t i = 0; i < viewer->source_count; i++)
        lumat_image_free(viewer->sources[i].image);
    free(viewer->sources);
    free(viewer->weights);
    lumat_lighting_free(viewer->lighting);
    lumat_image_free(viewer->plate.image);
    lumat_transport_free(viewer->own_T);
}
