/* The files of an export, frame by frame. */
#include "export/basis.h"
#include "export/nuke/nuke.h"
#include "image/formats/codec.h"

void keys_free(Keys *keys) {
    free(keys->weights);
    free(keys->rotations);
    free(keys->positions);
    free(keys->cameras);
    free(keys->white);
}

static bool check_alike(Context *ctx, LightStage first, LightStage stage) {
    const StageSetup *a = &first.T->setup, *b = &stage.T->setup;
    bool alike = a->lights == b->lights && same_size(a->camera.size, b->camera.size) &&
                 same_primaries(stage_primaries(first), stage_primaries(stage));
    for (size_t k = 0; alike && k < 3 * (size_t)a->lights; k++)
        alike = a->directions[k] == b->directions[k];
    return alike || fail(ctx, LUMAT_ERROR_ARGUMENT,
                         "%s differs from %s in its size, its lights or its colour space",
                         stage.file->path, first.file->path);
}

/* With no light at all, the dome is white. */
static bool go_to(Context *ctx, Shot *shot, uint32_t frame, const float *white) {
    Lighting *lighting = &shot->lighting;
    if (!shot_go_to(ctx, shot, frame))
        return false;
    if (!has_environment(lighting) && lighting->lamp_count == 0 && !lighting->weights)
        lighting->weights = white, lighting->lights = shot->stage->dome->lights;
    return true;
}

static bool add_keys(Context *ctx, Shot *shot, uint32_t frame, Keys *keys) {
    const LightStage stage = shot->relighter.stage;
    Lighting *lighting = &shot->lighting;
    lighting_look_from(lighting, NULL); /* As the group's own knobs have it. */
    const size_t count = 3 * (size_t)stage.dome->lights;
    SCOPED_MEMORY float *weights = allocate(ctx, count, sizeof(float));
    if (!weights || !check_alike(ctx, shot->info.transport->light_stage, stage) ||
        !shot_weights(ctx, shot, frame, weights))
        return false;
    for (size_t k = 0; k < count; k++)
        keys->weights[frame * count + k] = weights[k];
    find_camera_keys(&stage.T->setup.camera, keys->cameras + (size_t)frame * CAMERA_KEYS,
                     frame > 0);
    keys->rotations[frame] = lighting->rotate;
    memcpy(keys->positions + 3 * (size_t)frame, lighting->environment.at.at, sizeof(double[3]));
    keys->has_traced_light |= ((stage.world || can_predict(stage)) && !lighting->dome_only) ||
                              has_pass(&stage.T->setup, PASS_GROUND);
    keys->is_compressed |= stage.T->mixes != NULL;
    return true;
}

static bool find_keys(Context *ctx, Shot *shot, Keys *keys) {
    const uint32_t frames = shot->info.count, lights = shot->info.transport->dome->lights;
    *keys = (Keys){{shot->info.is_numbered ? shot->info.first : 0, frames},
                   allocate(ctx, (size_t)frames * lights, sizeof(double[3])),
                   allocate(ctx, frames, sizeof(double)),
                   allocate(ctx, frames, sizeof(double[3])),
                   allocate(ctx, frames, sizeof(double[CAMERA_KEYS])),
                   allocate(ctx, lights, sizeof(float[3]))};
    bool ok = keys->cameras && keys->weights && keys->rotations && keys->positions && keys->white;
    for (size_t k = 0; ok && k < 3 * (size_t)lights; k++)
        keys->white[k] = 1;
    for (uint32_t frame = 0; ok && frame < frames; frame++)
        ok = report_progress(ctx, "Finding weights", (double)frame / frames) &&
             go_to(ctx, shot, frame, keys->white) && add_keys(ctx, shot, frame, keys);
    return ok;
}

bool export_traced(Context *ctx, Relighter *relighter, const Lighting *lighting, bool half,
                   const char *path) {
    const LightStage stage = relighter->stage;
    const FrameOptions options = {.keep_hits = true, .progress = {"Relighting", 0, 1}};
    SCOPED_MEMORY float *weights = allocate(ctx, stage.dome->lights, sizeof(float[3]));
    SCOPED_IMAGE Image *traced = stage_picture(ctx, stage, 4);
    SCOPED_IMAGE Image *plain = stage_picture(ctx, stage, 4);
    SCOPED_IMAGE Image *shadow = NULL;
    Lighting of_group = *lighting;
    lighting_look_from(&of_group, NULL);
    relighter_start_frame(ctx, relighter, lighting);
    if (!weights || !traced || !plain || !find_weights(ctx, stage, &of_group, weights, NULL) ||
        !stage_relight(ctx, stage.T, weights, &plain, 1, EMPTY_TILES_KEPT) ||
        !fill_subject(ctx, relighter, lighting, options, traced, &shadow))
        return false;
    for (size_t i = 0; i < 4 * pixel_count(traced->size); i++)
        traced->pixels[i] -= plain->pixels[i];
    return container_is_unchanged(ctx, stage.file) &&
           image_write(ctx, traced, path,
                       (Encoding){.half = half,
                                  .note = &(LightNote){.calibrated = true},
                                  .layers = &(lumat_layer){"shadow", shadow, "RGB"},
                                  .layer_count = shadow != NULL});
}

static bool write_frame(Context *ctx, Shot *shot, uint32_t frame, const lumat_export_opts *opts,
                        const Keys *keys, const char *folder) {
    const uint32_t number = shot->info.first + frame;
    SCOPED_MEMORY char *traced =
        format_text(ctx, "%s/" TRACED_NAME, folder, frame_tag(shot->info.is_numbered, number).text);
    if (!traced || !go_to(ctx, shot, frame, keys->white))
        return false;
    const lumat_transport *T = shot->stage;
    if ((frame == 0 || shot->stages) &&
        !(container_verify(ctx, &T->file) && export_basis(ctx, &T->stage, T->dome, opts->half,
                                                          folder, frame_tag(shot->stages, number))))
        return false;
    return (!opts->nuke || !keys->has_traced_light ||
            export_traced(ctx, &shot->relighter, &shot->lighting, opts->half, traced)) &&
           container_is_unchanged(ctx, &T->file);
}

bool export_shot(Context *ctx, Shot *shot, const lumat_export_opts *opts, const char *folder) {
    const lumat_transport *first = shot->info.transport;
    SCOPED(keys_free) Keys keys = {0};
    SCOPED(export_folder_discard) ExportFolder made = {0};
    if (!find_keys(ctx, shot, &keys) ||
        !export_folder_open(ctx, folder, first->dome->lights, shot->stages, &made))
        return false;
    if (!opts->nuke && has_pass(&first->stage.setup, PASS_GROUND))
        warn(ctx, "%s: the basis images show its ground, which only a Nuke script takes out",
             first->file.path);
    for (uint32_t frame = 0; frame < shot->info.count; frame++)
        if (!write_frame(ctx, shot, frame, opts, &keys, made.unfinished))
            return false;
    return (!opts->nuke || (export_group_script(ctx, shot, &keys, &made) &&
                            export_node_script(ctx, shot, &keys, &made))) &&
           export_folder_commit(ctx, &made);
}
