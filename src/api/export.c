#include "api/call.h"
#include "api/transport.h"
#include "export/basis.h"
#include "export/nuke/nuke.h"
#include "export/nuke/traced.h"
#include "export/web/page.h"
#include "photo/fit/reflectance.h"

/* Declare it SCOPED(export_free). */
typedef struct {
    const lumat_transport *first;
    lumat_export_opts opts;
    Lighting own; /* For options that have none. */
    Shot shot;
    ExportFolder folder;
} Export;

static void export_free(Export *job) {
    lighting_free(&job->own);
    shot_free(&job->shot);
    export_folder_discard(&job->folder);
}

static bool check_stage(Context *ctx, const lumat_transport *transport) {
    return transport->kind == LUMAT_KIND_STAGE
               ? check_usable(ctx, transport, LUMAT_KIND_STAGE)
               : fail(ctx, LUMAT_ERROR_ARGUMENT,
                      "%s: this is a projector's capture; only a light stage can be exported",
                      transport->file.path);
}

static bool check_shot(Context *ctx, const lumat_export_opts *opts) {
    const bool is_whole =
        opts->frames > 0 ? opts->go_to_frame && opts->lighting : !opts->stages && !opts->panoramas;
    return is_whole ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "a shot needs frames, a lighting and go_to_frame");
}

static bool light_by_weights(Context *ctx, Export *job) {
    const uint32_t lights = job->first->dome->lights;
    SCOPED_MEMORY float *white = allocate(ctx, lights, sizeof(float[3]));
    for (size_t k = 0; white && k < 3 * (size_t)lights; k++)
        white[k] = 1;
    const float *weights = job->opts.weights ? job->opts.weights : white;
    job->own.rotate = job->opts.rotate;
    memcpy(job->own.environment.at.at, job->opts.at.at, sizeof(double[3]));
    job->opts.lighting = &job->own;
    return white && check_turn(ctx, job->opts.rotate) &&
           check_weights(ctx, job->first, weights, lights) &&
           lighting_set_weights(ctx, &job->own, weights, lights);
}

static const lumat_transport *stage_of(Context *ctx, const Export *job, uint32_t frame) {
    if (job->opts.frames == 0)
        return job->first;
    ctx->status = LUMAT_OK;
    const lumat_transport *stage = job->opts.go_to_frame(job->opts.user, frame);
    if (!stage && ctx->status == LUMAT_OK)
        record_failure(ctx, LUMAT_ERROR_CANCELLED, "the export was stopped at frame %u", frame);
    return stage && check_stage(ctx, stage) ? (job->opts.stages ? stage : job->first) : NULL;
}

/* This finds any bad stage or lighting before a file is written. */
static bool survey(Context *ctx, Export *job) {
    const KeyRange range = {job->opts.first, job->opts.frames > 0 ? job->opts.frames : 1};
    if (!shot_start(ctx, range, job->first->dome->lights, &job->shot))
        return false;
    for (uint32_t frame = 0; frame < range.count; frame++) {
        const lumat_transport *stage = stage_of(ctx, job, frame);
        if (!stage || !report_progress(ctx, "Finding weights", (double)frame / range.count) ||
            !shot_add(ctx, &job->shot, frame, job->first->light_stage, stage->light_stage,
                      job->opts.lighting))
            return false;
    }
    job->shot.has_traced_light &= job->opts.nuke;
    return true;
}

static bool write_frame(Context *ctx, const Export *job, uint32_t frame) {
    const lumat_export_opts *opts = &job->opts;
    const lumat_transport *T = stage_of(ctx, job, frame);
    SCOPED_MEMORY char *traced = format_text(ctx, "%s/" TRACED_NAME, job->folder.unfinished,
                                             frame_tag(opts->frames > 0, opts->first + frame).text);
    if (!T || !traced)
        return false;
    if ((frame == 0 || opts->stages) &&
        !(container_verify(ctx, &T->file) &&
          export_basis(ctx, &T->stage, T->dome, opts->half, job->folder.unfinished,
                       frame_tag(opts->stages, opts->first + frame))))
        return false;
    return (!job->shot.has_traced_light ||
            export_traced(ctx, T->light_stage, opts->lighting, opts->half, traced)) &&
           container_is_unchanged(ctx, &T->file);
}

static bool write_export(Context *ctx, Export *job, const char *folder) {
    if (!export_folder_open(ctx, folder, job->first->dome->lights, job->opts.stages, &job->folder))
        return false;
    if (!job->opts.nuke && has_pass(&job->first->stage.setup, PASS_GROUND))
        warn(ctx, "%s: the basis images show its ground, which only a Nuke script takes out",
             job->first->file.path);
    for (uint32_t frame = 0; frame < job->shot.range.count; frame++)
        if (!write_frame(ctx, job, frame))
            return false;
    return (!job->opts.nuke || export_nuke_script(ctx, job->first->light_stage, &job->opts,
                                                  &job->shot, &job->folder)) &&
           export_folder_commit(ctx, &job->folder);
}

lumat_status lumat_export(lumat_context *ctx, const lumat_transport *transport,
                          const lumat_export_opts *opts, const char *folder) {
    SCOPED(export_free) Export job = {transport};
    return status_of(ctx, READ_OPTIONS(ctx, opts, &job.opts) && check_stage(ctx, transport) &&
                              check_shot(ctx, &job.opts) &&
                              (job.opts.lighting || light_by_weights(ctx, &job)) &&
                              survey(ctx, &job) && write_export(ctx, &job, folder));
}

lumat_status lumat_export_traced(lumat_context *ctx, const lumat_transport *transport,
                                 lumat_lighting *lighting, const char *path) {
    return status_of(ctx, check_usable(ctx, transport, LUMAT_KIND_STAGE) &&
                              export_traced(ctx, transport->light_stage, lighting, false, path));
}

lumat_status lumat_normals(lumat_context *ctx, const lumat_transport *transport,
                           lumat_image **normals, lumat_image **map, lumat_image **albedo) {
    Photographed stage = {&transport->stage, transport->dome};
    if (!check_stage(ctx, transport) || !choose_lobes(ctx, &stage))
        return ctx->status;
    if (!has_normals(&stage))
        return status_of(
            ctx, fail(ctx, LUMAT_ERROR_ARGUMENT,
                      "%s: its lights lie in one plane with the subject, so they give no normals",
                      transport->file.path));
    SCOPED_IMAGE Image *vectors = image_new(ctx, stage.T->setup.camera.size, 3);
    SCOPED_IMAGE Image *colours = stage_picture(ctx, transport->light_stage, 3);
    SCOPED_IMAGE Image *coded = NULL;
    if (!vectors || !colours || !find_normals(ctx, &stage, vectors, colours) ||
        (map && !(coded = normal_map(ctx, vectors))) ||
        !container_is_unchanged(ctx, &transport->file))
        return ctx->status;
    vectors->is_data = true;
    if (normals)
        *normals = TAKE(vectors);
    if (map)
        *map = TAKE(coded);
    if (albedo)
        *albedo = TAKE(colours);
    return LUMAT_OK;
}

lumat_status lumat_export_web(lumat_context *ctx, const lumat_transport *transport,
                              const lumat_web_opts *opts, const char *folder) {
    lumat_web_opts known;
    return status_of(ctx, READ_OPTIONS(ctx, opts, &known) && check_stage(ctx, transport) &&
                              check_turn(ctx, known.rotate) &&
                              export_page(ctx, transport->light_stage, &known, folder));
}
