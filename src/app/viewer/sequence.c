#include "app/viewer/sequence.h"

#include "app/handles.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool names_a_sequence(const ViewSetup *setup, const char *name) {
    if (!name)
        return false;
    char file[FILE_BYTES];
    frame_file_name(setup, name, setup->first_frame, file);
    return strcmp(file, name) != 0;
}

/* The page has drawn the dome, and the panoramas have been read in the stage's space. */
static const char *misfit(const lumat_transport_info *first, const lumat_transport_info *other) {
    if (other->kind != LUMAT_KIND_STAGE)
        return "it is not a light stage";
    if (other->lights != first->lights)
        return "it has another number of lights than the first frame";
    if (strcmp(other->colour_space, first->colour_space) != 0)
        return "it has another colour space than the first frame";
    return NULL;
}

static bool library_failed(const Viewer *viewer, char cause[CAUSE_BYTES]) {
    snprintf(cause, CAUSE_BYTES, "%s", lumat_context_error(viewer->ctx));
    return false;
}

static bool switch_stage(Viewer *viewer, uint32_t frame, char cause[CAUSE_BYTES]) {
    char file[FILE_BYTES];
    frame_file_name(&viewer->setup, viewer->setup.path, frame, file);
    if (strcmp(file, viewer->file) == 0)
        return true;
    OWNED(transport) lumat_transport *T = NULL;
    if (lumat_transport_open(viewer->ctx, file, &T))
        return library_failed(viewer, cause);
    lumat_transport_info info = {.struct_size = sizeof info};
    lumat_transport_describe(T, &info);
    const char *fault = misfit(&viewer->info, &info);
    if (fault) {
        snprintf(cause, CAUSE_BYTES, "%.900s: %s", file, fault);
        return false;
    }
    if (lumat_transport_dome(viewer->ctx, T, &viewer->dome))
        return library_failed(viewer, cause);
    lumat_transport_free(viewer->own_T);
    viewer->T = viewer->own_T = T, T = NULL;
    viewer->info = info;
    viewer->exact = NULL;
    memcpy(viewer->file, file, sizeof file);
    return true;
}

static Change switch_source(Viewer *viewer, Source *source, uint32_t frame,
                            char cause[CAUSE_BYTES]) {
    if (!source->path)
        return UNCHANGED;
    char file[FILE_BYTES];
    frame_file_name(&viewer->setup, source->path, frame, file);
    return source_switch(viewer->ctx, source, file, cause);
}

/* The lighting borrows them, so it hears of those that changed before one failed. */
static bool switch_panoramas(Viewer *viewer, uint32_t frame, char cause[CAUSE_BYTES]) {
    bool changed = false, failed = false;
    for (size_t i = 0; !failed && i < viewer->source_count; i++) {
        const Change change = switch_source(viewer, &viewer->sources[i], frame, cause);
        changed |= change == CHANGED, failed = change == UNREADABLE;
    }
    return changed && apply_panoramas(viewer) ? library_failed(viewer, cause) : !failed;
}

static bool switch_plate(Viewer *viewer, uint32_t frame, char cause[CAUSE_BYTES]) {
    const Change change = switch_source(viewer, &viewer->plate, frame, cause);
    if (change == CHANGED)
        apply_plate(viewer);
    return change != UNREADABLE;
}

double requested_frame(const ViewSetup *setup, const Request *request) {
    double frame = setup->first_frame;
    request_numbers(request, "frame", &frame, 1);
    return frame;
}

const char *open_frame(Viewer *viewer, const Request *request, bool with_plate) {
    const ViewSetup *setup = &viewer->setup;
    if (!setup->name_frame)
        return NULL;
    const double number = requested_frame(setup, request);
    if (!(number >= setup->first_frame && number <= setup->last_frame && number == floor(number))) {
        snprintf(viewer->cause, CAUSE_BYTES, "the frame must be a whole number from %u to %u",
                 setup->first_frame, setup->last_frame);
        return viewer->cause;
    }
    const uint32_t frame = (uint32_t)number;
    char cause[CAUSE_BYTES];
    if (switch_stage(viewer, frame, cause) && switch_panoramas(viewer, frame, cause) &&
        (!with_plate || switch_plate(viewer, frame, cause)))
        return NULL;
    snprintf(viewer->cause, CAUSE_BYTES, "frame %u: %.1000s", frame, cause);
    return viewer->cause;
}
