#include "app/viewer/viewer.h"

#include <math.h>

/* The lighting asks for its pictures here, so that they can be watched, or replaced by uploads. */
static const lumat_image *give_picture(void *user, size_t index, const char *file) {
    Viewer *viewer = user;
    Source *source = index == LUMAT_PLATE ? &viewer->plate : &viewer->sources[index];
    if (source->path && source_switch(viewer->ctx, source, file, viewer->cause) == UNREADABLE)
        return NULL;
    return source->image ? source->image : viewer->setup.default_panorama;
}

static const char *failure_of(Viewer *viewer, uint32_t frame) {
    const lumat_shot_info frames = frames_of(viewer->setup.shot);
    char cause[CAUSE_BYTES];
    memcpy(cause, viewer->cause, sizeof cause);
    if (!*cause)
        return lumat_context_error(viewer->ctx);
    if (frames.is_numbered)
        snprintf(viewer->cause, CAUSE_BYTES, "frame %u: %.1000s", frames.first + frame, cause);
    return viewer->cause;
}

/* Whatever the page says, the files are those that the user gave. An upload has only its name. */
static lumat_status name_files(Viewer *viewer, lumat_lighting_value value, bool with_plate) {
    const lumat_lighting_value *start = lumat_lighting_get(viewer->start);
    const char *env[MOST_PANORAMAS];
    for (size_t k = 0; k < viewer->source_count; k++)
        env[k] = source_name(&viewer->sources[k]);
    value.env = env, value.env_count = viewer->source_count;
    value.set = start->set, value.set_count = start->set_count;
    value.from = start->from, value.from_count = start->from_count;
    value.weights = start->weights, value.layer = start->layer, value.untagged = start->untagged;
    value.plate = with_plate ? source_name(&viewer->plate) : NULL;
    return lumat_lighting_set(viewer->ctx, viewer->setup.lighting, &value);
}

/* The page has drawn the dome, and the panoramas have been read in the stage's space. */
static const char *go_to(Viewer *viewer, uint32_t frame) {
    viewer->cause[0] = '\0';
    if (lumat_shot_go_to(viewer->ctx, viewer->setup.shot, frame, &viewer->T))
        return failure_of(viewer, frame);
    const lumat_transport_info first = info_of(viewer->setup.T), own = info_of(viewer->T);
    if (own.lights == first.lights && strcmp(own.colour_space, first.colour_space) == 0) {
        viewer->info = own;
        viewer->info.method = first.method; /* A later frame's text goes with its file. */
        return NULL;
    }
    snprintf(viewer->cause, CAUSE_BYTES, "it has another %s than the first frame",
             own.lights != first.lights ? "number of lights" : "colour space");
    return failure_of(viewer, frame);
}

const char *open_frame(Viewer *viewer, const Request *request) {
    lumat_context *ctx = viewer->ctx;
    const lumat_shot_info frames = frames_of(viewer->setup.shot);
    double number = frames.first;
    if (frames.is_numbered && request_numbers(request, "frame", &number, 1) &&
        !(number >= frames.first && number - frames.first < frames.count &&
          number == floor(number))) {
        snprintf(viewer->cause, CAUSE_BYTES, "the frame must be a whole number from %u to %u",
                 frames.first, frames.first + frames.count - 1);
        return viewer->cause;
    }
    const char *changes = request_text(request, "lighting");
    OWNED(lighting) lumat_lighting *asked = NULL;
    if (lumat_lighting_new(ctx, &asked) ||
        lumat_lighting_set(ctx, asked, lumat_lighting_get(viewer->start)) ||
        (*changes && lumat_lighting_parse(ctx, asked, changes)) ||
        name_files(viewer, *lumat_lighting_get(asked), shows_plate(viewer, request)))
        return lumat_context_error(ctx);
    return go_to(viewer, (uint32_t)number - frames.first);
}

static const char *open_stage(Viewer *viewer) {
    lumat_context *ctx = viewer->ctx;
    lumat_lighting *lighting = viewer->setup.lighting;
    const lumat_lighting_value *given = lumat_lighting_get(lighting);
    if (shines_without_panorama(given))
        lumat_lighting_set_environment_light(lighting, false);
    if (lumat_lighting_new(ctx, &viewer->start) || lumat_lighting_set(ctx, viewer->start, given))
        return lumat_context_error(ctx);
    const lumat_lighting_value *start = lumat_lighting_get(viewer->start);
    viewer->setup.layer = viewer->setup.layer ? viewer->setup.layer : start->layer;
    viewer->setup.untagged = viewer->setup.untagged ? viewer->setup.untagged : start->untagged;
    viewer->source_count = start->env_count > 0 ? start->env_count : 1;
    for (size_t k = 0; k < viewer->source_count; k++)
        viewer->sources[k] =
            (Source){SOURCE_PANORAMA, .path = start->env_count > 0 ? start->env[k] : NULL};
    viewer->plate = (Source){SOURCE_PLATE, .path = start->plate};
    viewer->reference.kind = SOURCE_PLATE;
    lumat_lighting_set_reader(lighting, give_picture, viewer);
    if (lumat_context_set_layer(ctx, viewer->setup.layer) ||
        lumat_context_set_untagged(ctx, viewer->setup.untagged) ||
        name_files(viewer, *start, start->plate))
        return lumat_context_error(ctx);
    return go_to(viewer, 0);
}

const char *viewer_open(lumat_context *ctx, const ViewSetup *setup, Viewer *viewer) {
    *viewer =
        (Viewer){ctx, *setup, setup->T, info_of(setup->T), calloc(MOST_PANORAMAS, sizeof(Source))};
    viewer->weights = calloc(viewer->info.lights + 1, sizeof(float[3]));
    if (!viewer->sources || !viewer->weights)
        return "out of memory";
    if (is_stage(viewer))
        return open_stage(viewer);
    Source *pattern = &viewer->sources[PROJECTOR_SIDE];
    viewer->sources[CAMERA_SIDE].kind = SOURCE_PATTERN;
    *pattern = (Source){SOURCE_PATTERN, .path = setup->pattern};
    viewer->source_count = 2;
    return pattern->path && source_switch(ctx, pattern, pattern->path, viewer->cause) == UNREADABLE
               ? viewer->cause
               : NULL;
}

void viewer_close(Viewer *viewer) {
    for (size_t i = 0; i < viewer->source_count; i++)
        lumat_image_free(viewer->sources[i].image);
    free(viewer->sources);
    free(viewer->weights);
    free(viewer->exact_query);
    lumat_lighting_free(viewer->start);
    lumat_image_free(viewer->plate.image);
    lumat_image_free(viewer->reference.image);
}
