#include "app/cli/cli.h"

#include <dirent.h>
#include <fnmatch.h>

static lumat_status claim_older_export(lumat_context *ctx, const char *folder) {
    DIR *listing = opendir(folder);
    lumat_status status = LUMAT_OK;
    for (const struct dirent *entry; listing && !status && (entry = readdir(listing));) {
        const FileName file = format_name("%s/%s", folder, entry->d_name);
        if (fnmatch("@(@(light_+([0-9])|traced)?(.+([0-9])).exr|lights.lp|relight.nk|node.nk)",
                    entry->d_name, FNM_EXTMATCH) == 0)
            status = lumat_context_claim_output(ctx, file.text);
    }
    if (listing)
        closedir(listing);
    return status;
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const char *folder = text_of(args, "output");
    if (says(args, "to", "web"))
        return export_web(ctx, args);
    if (says(args, "to", "normals"))
        return export_normals(ctx, args);
    if (says(args, "to", "ply"))
        return export_points(ctx, args);
    OWNED(shot) lumat_shot *shot = NULL;
    Exit status = outcome(ctx, claim_older_export(ctx, folder));
    if (status != EXIT_OK || (status = open_shot(ctx, args, args->operands[0], &shot)) != EXIT_OK)
        return status;
    const lumat_transport *T = frames_of(shot).transport;
    if (adopt_colour_space(ctx, T) ||
        lumat_export(ctx, T,
                     LUMAT_OPTS(lumat_export_opts, .half = given(args, "half"),
                                .nuke = says(args, "to", "nuke"), .shot = shot),
                     folder))
        return outcome(ctx, true);
    const lumat_shot_info frames = frames_of(shot);
    report_coverage(args, &frames);
    return EXIT_OK;
}

static const Option OPTIONS[] = {
    OUTPUT("DIR", "the folder to write"),
    {"to", &CHOICE, "exr|nuke|normals|web|ply",
     "basis images, those with a Nuke script, normals, heights and albedo, a page, or points",
     .is_required = true},
    {"half", .help = "write 16-bit EXR", .excludes = "to=web to=ply"},
    {.group = QUALITY_OPTIONS, .needs = "to=nuke|to=web"},
    {"title", &TEXT, "TEXT", "the page's heading", .needs = "to=web"},
    {"credit", &TEXT, "TEXT", "a line under its picture", .needs = "to=web"},
    {"exposure", &NUMBER, "STOPS", "the exposure that it starts at", .needs = "to=web"},
    {.help = "The lighting that a script or a page starts with",
     .group = LIGHTING_OPTIONS,
     .needs = "to=nuke|to=web"},
    {.help = "Sequences", .group = MOVEMENT_OPTIONS, .needs = "to=nuke|to=exr"},
    GROUP("Reading pictures", READING_OPTIONS),
    {0}};

const Command EXPORT_COMMAND = {
    .name = "export",
    .usage = "FILE.lmt --to exr|nuke|normals|web|ply [--env PANORAMA] -o DIR",
    .summary = "Write a stage as EXRs, a Nuke script, normals or a page, or a capture as points",
    .operand_count = 1,
    .options = OPTIONS,
    .run = run,
};
