#include "relight/shot/shot.h"

#include "base/text/numbering.h"
#include "relight/background.h"

/* Its picture may be one of the batch. */
static void drop_layers(Shot *shot) {
    for (size_t k = 0; k < MOST_IN_BATCH; k++)
        shot->layers.picture = shot->layers.picture == shot->batch[k] ? NULL : shot->layers.picture;
    layers_free(&shot->layers);
    shot->layers = (Layers){0};
}

void shot_free(Shot *shot) {
    if (shot->recipe)
        shot->recipe->motion = (Motion){0};
    drop_layers(shot);
    for (size_t k = 0; k < MOST_IN_BATCH; k++)
        image_free(shot->batch[k]);
    relighter_free(&shot->relighter);
    transport_free(shot->first);
    transport_free(shot->later);
    table_free(&shot->path);
    free(shot->stages);
    free(shot->weights);
}

static bool read_path(Context *ctx, const char *path, Shot *shot) {
    if (!table_read(ctx, path, &(TableFormat){{"x", "y", "z", "heading"}, MAX_FRAMES}, &shot->path))
        return false;
    const size_t steps = shot->path.rows.count;
    shot->info.has_headings = shot->path.has_fourth;
    if (steps == 0)
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: the path has no positions", path);
    return !shot->turntable || steps == shot->turntable ||
           fail(ctx, LUMAT_ERROR_FORMAT, "%s has %zu frames, but the turntable has %u", path, steps,
                shot->turntable);
}

/* The numbers name all the steps of a path or turntable, or else pick some of them. */
static bool number_frames(Context *ctx, const lumat_shot_opts *opts, Shot *shot) {
    const uint32_t steps = opts->path ? (uint32_t)shot->path.rows.count : opts->turntable;
    const uint32_t first = opts->frames ? opts->frames[0] : 1, last = opts->frames ? opts->frames[1]
                                                                      : steps      ? steps
                                                                                   : 1;
    if (last - first >= MAX_FRAMES)
        return fail(ctx, LUMAT_ERROR_LIMIT, "frames %u to %u are past the limit of %d", first, last,
                    MAX_FRAMES);
    shot->info.first = first, shot->info.count = last - first + 1;
    shot->info.is_numbered = steps > 0 || opts->frames;
    if (steps == 0 || shot->info.count == steps)
        return true;
    shot->skipped = first - 1;
    return (first >= 1 && last <= steps) ||
           fail(ctx, LUMAT_ERROR_FORMAT,
                "%s has %u frames, so --frames %u-%u neither numbers them nor picks from them",
                opts->path ? opts->path : "the turntable", steps, first, last);
}

bool shot_open(Context *ctx, Recipe *recipe, const lumat_shot_opts *opts, Shot *shot) {
    *shot = (Shot){
        recipe, {sizeof shot->info, .transport = opts->transport}, .turntable = opts->turntable};
    if (!recipe_check(ctx, recipe) || (opts->path && !read_path(ctx, opts->path, shot)) ||
        !number_frames(ctx, opts, shot))
        return false;
    if (!opts->stage)
        return true;
    const bool has_stages = shot->info.is_numbered && is_sequence(opts->stage);
    if (has_stages && !(shot->stages = copy_text(ctx, opts->stage)))
        return false;
    shot->first = transport_open(ctx, has_stages ? with_number(opts->stage, shot->info.first).text
                                                 : opts->stage);
    return (shot->info.transport = shot->first) != NULL;
}

static bool open_stage(Context *ctx, Shot *shot, uint32_t frame) {
    const bool is_later = shot->stages && frame > 0;
    if (is_later && (!shot->later || shot->later_frame != frame)) {
        transport_free(shot->later);
        shot->later = transport_open(ctx, with_number(shot->stages, shot->info.first + frame).text);
        shot->later_frame = frame;
    }
    shot->stage = is_later ? shot->later : shot->info.transport;
    if (shot->stage)
        shot->relighter.stage = shot->stage->light_stage;
    return shot->stage ? check_relightable(ctx, shot->stage) : !is_later;
}

static Motion motion_at(const Shot *shot, uint32_t frame) {
    const uint32_t step = shot->skipped + frame;
    Motion motion = {shot->info.is_numbered, shot->path.rows.count > 0, shot->info.first + frame,
                     .turn = shot->turntable ? 360.0 * step / shot->turntable : 0};
    if (motion.is_placed) {
        const double *row = shot->path.rows.items[step].at;
        motion.at = (lumat_position){{row[X], row[Y], row[Z]}}, motion.turn -= row[3];
    }
    return motion;
}

bool shot_stopped(Context *ctx, uint32_t frame) {
    if (ctx->status == LUMAT_OK)
        record_failure(ctx, LUMAT_ERROR_CANCELLED, "the sequence was stopped at frame %u", frame);
    return false;
}

static bool failed_at(Context *ctx, const Shot *shot, uint32_t frame) {
    if (shot->info.is_numbered && ctx->status != LUMAT_ERROR_CANCELLED)
        locate_failure(ctx, "frame %u", shot->info.first + frame);
    return false;
}

static bool check_frame(Context *ctx, const Shot *shot, uint32_t frame) {
    return frame < shot->info.count ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "there is no frame %u in a shot of %u", frame,
                shot->info.count);
}

bool shot_go_to(Context *ctx, Shot *shot, uint32_t frame) {
    if (!check_frame(ctx, shot, frame))
        return false;
    ctx->status = LUMAT_OK;
    if (shot->animate && !shot->animate(shot->user, frame, shot->recipe))
        return shot_stopped(ctx, frame);
    shot->recipe->motion = motion_at(shot, frame);
    return (open_stage(ctx, shot, frame) &&
            recipe_resolve_light(ctx, shot->recipe,
                                 shot->stage ? primaries_of(shot->stage) : working_space(ctx),
                                 &shot->lighting) &&
            (!shot->stage || place_subject(ctx, shot->stage->light_stage, &shot->lighting))) ||
           failed_at(ctx, shot, frame);
}

bool shot_weights(Context *ctx, Shot *shot, uint32_t frame, float *weights) {
    Coverage coverage;
    if (!find_weights(ctx, shot->relighter.stage, &shot->lighting, weights, &coverage))
        return failed_at(ctx, shot, frame);
    shot->info.unseen = fmax(coverage.unseen, shot->info.unseen);
    shot->info.outside = fmax(coverage.outside, shot->info.outside);
    return true;
}

/* With no stage, it only sees that the subject has a place in the set. */
static bool weigh_frame(Context *ctx, Shot *shot, uint32_t frame) {
    const LightingEnvironment *environment = &shot->lighting.environment;
    if (!shot->stage)
        return !environment->set || view_new(ctx, environment->set, environment->at, &(View){0}) ||
               failed_at(ctx, shot, frame);
    const Dome *dome = shot->stage->dome;
    SCOPED_MEMORY float *weights = allocate(ctx, dome->lights, sizeof(float[3]));
    if (!weights || !shot_weights(ctx, shot, frame, weights))
        return false;
    shot->info.plate = shot->lighting.plate ? shot->lighting.plate->size : (Size){0};
    shot->has_background |= has_background(&shot->lighting);
    if (shot->stages || !is_plain_product(shot->relighter.stage, &shot->lighting))
        release_memory(&shot->weights);
    else if (frame == 0)
        shot->weights = allocate(ctx, (size_t)shot->info.count * dome->lights, sizeof(float[3]));
    if (shot->weights) {
        relighter_start_frame(ctx, &shot->relighter, &shot->lighting);
        memcpy(shot->weights + 3 * (size_t)frame * dome->lights, weights,
               dome->lights * sizeof(float[3]));
    }
    return true;
}

bool shot_check(Context *ctx, Shot *shot) {
    for (uint32_t frame = 0; !shot->is_checked && frame < shot->info.count; frame++)
        if (!report_progress(ctx, "Finding weights", (double)frame / shot->info.count) ||
            !shot_go_to(ctx, shot, frame) || !weigh_frame(ctx, shot, frame)) {
            release_memory(&shot->weights);
            return false;
        }
    return shot->is_checked = true;
}

static bool fill_batch(Context *ctx, Shot *shot, uint32_t first) {
    const LightStage stage = shot->relighter.stage;
    const size_t fitting =
        BATCH_BYTES / (sizeof(float[4]) * pixel_count(stage.T->setup.camera.size));
    const size_t count =
        min_size(min_size(fitting ? fitting : 1, MOST_IN_BATCH), shot->info.count - first);
    shot->batch_first = first, shot->batch_count = 0;
    for (size_t k = 0; k < count; k++)
        if (!shot->batch[k] && !(shot->batch[k] = stage_picture(ctx, stage, 4)))
            return false;
    if (!stage_relight(ctx, stage.T, shot->weights + 3 * (size_t)first * stage.dome->lights,
                       shot->batch, count, EMPTY_TILES_KEPT))
        return false;
    shot->batch_count = (uint32_t)count;
    return true;
}

/* Only a background needs the frame's lighting again, which may cost reading a panorama. */
static bool take_from_batch(Context *ctx, Shot *shot, uint32_t frame, Size plate_size) {
    const Container *file = shot->relighter.stage.file;
    if (!container_is_unchanged(ctx, file) ||
        (frame - shot->batch_first >= shot->batch_count && !fill_batch(ctx, shot, frame)) ||
        (shot->has_background && !shot_go_to(ctx, shot, frame)))
        return false;
    Image *subject = shot->batch[frame - shot->batch_first];
    shot->layers.picture =
        has_background(&shot->lighting)
            ? composite(ctx, &shot->relighter, &shot->lighting, plate_size, subject, NULL)
            : subject;
    return shot->layers.picture && container_is_unchanged(ctx, file);
}

const Layers *shot_relight(Context *ctx, Shot *shot, uint32_t frame,
                           const lumat_layers_opts *opts) {
    const double frames = shot->info.count;
    const FrameOptions options = {.keep_hits = frames > 1 && !shot->stages,
                                  .progress = {"Relighting", frame / frames, (frame + 1) / frames},
                                  .has_warned = true};
    drop_layers(shot);
    if (!(shot->info.transport || fail(ctx, LUMAT_ERROR_ARGUMENT, "the shot has no stage")) ||
        !check_frame(ctx, shot, frame) || !shot_check(ctx, shot) ||
        !report_progress(ctx, options.progress.task, options.progress.from))
        return NULL;
    const bool ok =
        shot->weights && !opts->passes
            ? take_from_batch(ctx, shot, frame, opts->plate_size)
            : shot_go_to(ctx, shot, frame) && relight_layers(ctx, &shot->relighter, &shot->lighting,
                                                             opts, options, &shot->layers);
    return ok ? &shot->layers : NULL;
}
