#include "app/cli/export_views.h"
#include "app/cli/lighting.h"
#include "app/handles.h"
#include "app/report.h"
#include "app/settings.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static lumat_status claim_older_export(lumat_context *ctx, const char *folder) {
    DIR *listing = opendir(folder);
    lumat_status status = LUMAT_OK;
    for (const struct dirent *entry; listing && !status && (entry = readdir(listing));) {
        FileName file;
        snprintf(file.text, sizeof file.text, "%s/%s", folder, entry->d_name);
        if (fnmatch("@(@(light_+([0-9])|traced)?(.+([0-9])).exr|lights.lp|relight.nk)",
                    entry->d_name, FNM_EXTMATCH) == 0)
            status = lumat_context_claim_output(ctx, file.text);
    }
    if (listing)
        closedir(listing);
    return status;
}

static bool is_to(const Arguments *args, const char *kind) {
    return args->to && strcmp(args->to, kind) == 0;
}

static Exit check_options(const Arguments *args, bool nuke) {
    if (!nuke && !is_to(args, "exr"))
        return misuse("export needs --to exr, nuke, normals or web");
    if (!args->env.count &&
        (args->rotate != 0 || args->heading != 0 || args->turntable || args->sets.count))
        return misuse("--rotate, --heading, --turntable and --set need --env");
    if (args->sets.count > 1)
        return misuse("the Nuke group takes one --set; join the meshes into one file");
    if (args->env.count > nuke)
        return misuse(nuke ? "the Nuke group has one HDR input, so give one --env"
                           : "--env is for --to nuke and --to web");
    return args->dome_only && !nuke ? misuse("--dome-only is for --to nuke") : EXIT_OK;
}

typedef struct {
    lumat_context *ctx;
    LightingPlan plan;
    const char *stages; /* NULL unless each frame has its own. */
    lumat_transport *first, *current;
} Job;

static void drop_job(Job *job) {
    drop_lighting_plan(&job->plan);
    lumat_transport_free(job->first);
    lumat_transport_free(job->current);
}

static const lumat_transport *stage_of_frame(void *user, uint32_t frame) {
    Job *job = user;
    if (go_to_frame(job->ctx, &job->plan, frame))
        return NULL;
    if (!job->stages)
        return job->first;
    lumat_transport_free(job->current);
    job->current = NULL;
    lumat_transport_open(job->ctx, frame_file(&job->plan.frames, job->stages, frame).text,
                         &job->current);
    return job->current;
}

/* With no panorama, the dome is white. Each frame is tried, for what report_coverage() says. */
static Exit light(lumat_context *ctx, LightingPlan *plan, const lumat_dome *dome) {
    const uint32_t lights = lumat_dome_light_count(dome);
    OWNED(floats) float *weights = calloc(lights, sizeof(float[3]));
    if (!weights)
        return failure("out of memory");
    for (size_t k = 0; k < 3 * (size_t)lights; k++)
        weights[k] = 1;
    lumat_lighting_set_dome_only(plan->lighting, plan->args->dome_only);
    if (plan->args->env.count == 0)
        return outcome(ctx, lumat_lighting_set_weights(ctx, plan->lighting, weights, lights));
    for (uint32_t frame = 0; frame < plan->frames.count; frame++)
        if (frame_weights(ctx, plan, frame, dome, weights) != EXIT_OK)
            return EXIT_FAILED;
    report_coverage(plan);
    return outcome(ctx, lumat_lighting_set_scale(ctx, plan->lighting, plan->args->scale));
}

static Exit export_job(lumat_context *ctx, const Arguments *args, bool nuke, Job *job) {
    const Frames *frames = &job->plan.frames;
    const char *env = args->env.items[0];
    const bool has_panoramas = env && frames->numbered && is_sequence(env);
    const FileName first = frame_file(frames, has_panoramas ? env : "", 0);
    const lumat_export_opts opts = {
        sizeof opts,
        .half = args->half,
        .nuke = nuke,
        .panorama = has_panoramas ? first.text : env,
        .set = args->sets.items[0],
        .from = args->from.items[0],
        .turn = args->from.turns[0],
        .lighting = job->plan.lighting,
        .first = frames->first,
        .frames = frames->numbered ? frames->count : 0,
        .go_to_frame = stage_of_frame,
        .user = job,
        .stages = job->stages,
        .panoramas = has_panoramas ? env : NULL,
    };
    return outcome(ctx, lumat_export(ctx, job->first, &opts, args->output));
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (is_to(args, "web"))
        return export_web(ctx, args);
    if (args->title || args->credit || args->exposure != 0)
        return misuse("--title, --credit and --exposure are for --to web");
    if (is_to(args, "normals"))
        return export_normals(ctx, args);
    const bool nuke = is_to(args, "nuke");
    OWNED(job) Job job = {ctx};
    Exit status = check_options(args, nuke);
    if (status == EXIT_OK)
        status = outcome(ctx, claim_older_export(ctx, args->output));
    if (status == EXIT_OK)
        status = plan_lighting(ctx, args, &args->env, &job.plan);
    if (status != EXIT_OK)
        return status;
    const char *name = args->operands[0];
    job.stages = job.plan.frames.numbered && is_sequence(name) ? name : NULL;
    const FileName first = frame_file(&job.plan.frames, name, 0);
    const lumat_dome *dome;
    if (lumat_transport_open(ctx, job.stages ? first.text : name, &job.first) ||
        adopt_colour_space(ctx, job.first))
        return outcome(ctx, true);
    if (lumat_transport_dome(ctx, job.first, &dome)) /* Exporting says why. */
        return outcome(ctx, lumat_export(ctx, job.first, NULL, args->output));
    status = light(ctx, &job.plan, dome);
    return status == EXIT_OK ? export_job(ctx, args, nuke, &job) : status;
}

const Command EXPORT_COMMAND = {
    .name = "export",
    .usage = "FILE.lmt --to exr|nuke|normals|web [--env PANORAMA] -o DIR",
    .summary = "Write a stage as one EXR for each light, a Nuke script, normals, or a web page",
    .operand_count = 1,
    .needs_output = true,
    .options = " output to half env rotate heading path turntable frames scale dome-only title "
               "credit exposure " SET_OPTIONS READING_OPTIONS,
    .run = run,
};
