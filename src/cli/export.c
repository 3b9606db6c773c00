#include "lighting.h"
#include "report.h"
#include "settings.h"
#include "view/handles.h"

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
        if (fnmatch("@(light_+([0-9]).exr|lights.lp|relight.nk)", entry->d_name, FNM_EXTMATCH) == 0)
            status = lumat_context_claim_output(ctx, file.text);
    }
    if (listing)
        closedir(listing);
    return status;
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const bool nuke = args->to && strcmp(args->to, "nuke") == 0, has_env = args->env.count > 0;
    if (!nuke && !(args->to && strcmp(args->to, "exr") == 0))
        return misuse("export needs --to exr or --to nuke");
    if (!has_env && (args->rotate != 0 || args->sets.count))
        return misuse("--rotate and --set need --env");
    if (args->sets.count > 1)
        return misuse("the Nuke group takes one --set; join the meshes into one file");
    if (args->env.count > nuke)
        return misuse(nuke ? "the Nuke group has one HDR input, so give one --env"
                           : "--env is for --to nuke");

    OWNED(lighting_plan) LightingPlan plan = {0};
    OWNED(transport) lumat_transport *T = NULL;
    const lumat_dome *dome;
    if (claim_older_export(ctx, args->output))
        return outcome(ctx, true);
    const Exit status = plan_lighting(ctx, args, &args->env, &plan);
    if (status != EXIT_OK)
        return status;
    if (lumat_transport_open(ctx, args->operands[0], &T) || adopt_colour_space(ctx, T))
        return outcome(ctx, true);
    if (lumat_transport_dome(ctx, T, &dome)) /* Exporting says why. */
        return outcome(ctx, lumat_export(ctx, T, NULL, args->output));
    OWNED(floats) float *weights = calloc(lumat_dome_light_count(dome), 3 * sizeof(float));
    if (!weights)
        return failure("out of memory");
    if (has_env && frame_weights(ctx, &plan, 0, dome, weights) != EXIT_OK)
        return EXIT_FAILED;
    report_coverage(&plan);
    return outcome(
        ctx,
        lumat_export(ctx, T,
                     LUMAT_OPTS(lumat_export_opts, .half = args->half, .nuke = nuke,
                                .weights = has_env ? weights : NULL, .panorama = args->env.items[0],
                                .set = args->sets.items[0], .turn = args->from.turns[0],
                                .rotate = (float)args->rotate, .from = args->from.items[0],
                                .at = {{args->at.at[0], args->at.at[1], args->at.at[2]}}),
                     args->output));
}

const Command EXPORT_COMMAND = {
    .name = "export",
    .usage = "FILE.lmt --to exr|nuke [--env PANORAMA] -o DIR",
    .summary = "Write a stage as one EXR for each light, and a Nuke script",
    .operand_count = 1,
    .needs_output = true,
    .options = " output to half env rotate " SET_OPTIONS READING_OPTIONS,
    .run = run,
};
