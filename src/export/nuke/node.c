/* A Nuke script with the OpenFX node. Its knobs are the parameters of app/ofx/node/parameters.c. */
#include "export/nuke/script.h"

/* What moves goes on the node's knobs, which add to the file. With no light at all, the sky is
 * white, as the group's dome is. */
static char *still_lighting(Context *ctx, const Shot *shot, bool has_input) {
    static const lumat_rgb WHITE_SKY = {{1, 1, 1}};
    LightingValue still = shot->recipe->value;
    still.rotate = still.heading = 0, still.at = NULL;
    if (still.env_count == 0 && still.lamp_count == 0 && still.fill_count == 0 && !still.weights)
        still.fill = &WHITE_SKY, still.fill_count = 1;
    if (has_input && still.env_count == 1)
        still.env_count = 0;
    return recipe_format(ctx, &(Recipe){still}, NULL);
}

/* The node works in one of two spaces, so the project's own is converted on either side of it. */
static void print_node(FILE *script, const Keys *keys, Primaries space, bool has_input,
                       const char *stage, const char *lighting) {
    if (has_input) {
        print_conversion(script, space, " invert true\n");
        end_node(script, "from_project", 0, 0, 3);
    }
    fprintf(script, "OFXlumat.relight_v1 {\n inputs %d\n", has_input);
    print_path(script, "stage", stage);
    print_path(script, "lighting", lighting);
    fprintf(script, " working_space %s\n rotation {", primaries_name(space));
    print_keys(script, keys->range, keys->rotations, 1, 1);
    fputs("}\n subject_at {", script);
    print_keys(script, keys->range, keys->positions, 3, 3);
    fputs("}\n", script);
    end_node(script, "lumat", 0, 0, 5);
    print_conversion(script, space, "");
    end_node(script, "to_project", 0, 0, 7);
}

/* A Read would not give a panorama's other layer, so the node then reads that file itself. */
bool export_node_script(Context *ctx, const Shot *shot, const Keys *keys,
                        const ExportFolder *folder) {
    const LightingValue *value = &shot->recipe->value;
    const bool has_input = value->env_count > 0 && !ctx->files.layer && !value->layer;
    SCOPED_MEMORY char *json = still_lighting(ctx, shot, has_input);
    SCOPED_MEMORY char *whole = json ? absolute_path(ctx, folder->path, false) : NULL;
    SCOPED_MEMORY char *stage = whole ? absolute_stage(ctx, shot) : NULL;
    if (!stage)
        return false;
    const LightingName name = lighting_name(json, strlen(json));
    SCOPED_MEMORY char *lighting = format_text(ctx, "%s/%s", whole, name.text);
    SCOPED(script_free) Script script = {0};
    if (!lighting || !write_beside(ctx, folder, name.text, "", json, strlen(json)) ||
        !script_start(ctx, shot, keys, &script) ||
        (has_input && !print_panorama(ctx, script.stream, shot, keys->range)))
        return false;
    print_node(script.stream, keys,
               same_primaries(primaries_of(shot->info.transport), ACESCG) ? ACESCG : REC709,
               has_input, stage, lighting);
    return script_finish(ctx, &script, folder, NODE_SCRIPT_NAME);
}
