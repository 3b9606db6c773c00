/* A Nuke script of stock nodes that computes T w. python/lumat_nuke.py knows its names. */
#include "export/nuke/script.h"

#include "base/text/number.h"
#include "lighting/set/proxy.h"

/* Paths are absolute. */
typedef struct {
    FILE *script;
    const StageTransport *T;
    const Shot *shot;
    const Keys *keys;
    const LightingValue *value;
    const char *folder, *stage, *set;
    const char *rest; /* The JSON of what no other knob holds. */
    bool has_panoramas, has_layer;
} Group;

/* It returns whether they move. */
static bool print_placement(const Group *g) {
    FILE *script = g->script;
    const Keys *keys = g->keys;
    const lumat_viewpoint shot_from =
        g->value->from_count > 0 ? *g->value->from : (lumat_viewpoint){0};
    const double *from = shot_from.position.at;
    fputs(" addUserKnob {7 rotation t \"Degrees about +Y. It needs the lumat_nuke module.\" R -180 "
          "180}\n rotation {",
          script);
    bool moves = print_keys(script, keys->range, keys->rotations, 1, 1);
    fputs("}\n addUserKnob {7 exposure t \"Stops.\" R -8 8}\n"
          " exposure 0\n"
          " addUserKnob {2 set_mesh l set t \"A mesh, or box:W,H,D. Leave it empty for none.\"}\n",
          script);
    if (g->set)
        print_path(script, "set_mesh", g->set);
    print_plain(script,
                " addUserKnob {13 shot_from l \"HDR shot from\"}\n shot_from {%.9g %.9g %.9g}\n"
                " addUserKnob {7 shot_turn l \"HDR turn\" t \"Degrees about +Y, to fit the set.\" "
                "R -180 180}\n shot_turn %.9g\n"
                " addUserKnob {13 subject_at l \"subject at\"}\n subject_at {",
                from[X], from[Y], from[Z], shot_from.turn);
    moves |= print_keys(script, keys->range, keys->positions, 3, 3);
    fputs("}\n", script);
    return moves;
}

static void print_tracing(const Group *g) {
    fputs(" addUserKnob {2 stage t \"Update and baking trace sharp light in this .lmt file.\"}\n",
          g->script);
    print_path(g->script, "stage", g->stage);
    print_plain(g->script,
                " addUserKnob {7 scale t \"The set's units per unit of the stage. With 0, its "
                "lamps are distant.\"}\n scale %.9g\n"
                " addUserKnob {7 lumat_traced_scale +INVISIBLE}\n lumat_traced_scale %.9g\n"
                " addUserKnob {6 dome_only l \"dome only\" +STARTLINE}\n dome_only %s\n"
                " addUserKnob {2 lumat_folder +INVISIBLE}\n",
                g->value->scale, g->value->scale, g->value->dome_only ? "true" : "false");
    print_path(g->script, "lumat_folder", g->folder);
}

/* A live group would drop its keys, or follow the main layer of a panorama that has another. */
static void print_controls(const Group *g) {
    FILE *script = g->script;
    fputs(" addUserKnob {20 lumat}\n", script);
    const bool is_keyed = print_placement(g) || g->has_panoramas || g->has_layer;
    if (g->keys->has_traced_light)
        print_tracing(g);
    fputs(" addUserKnob {1 lumat_lighting +INVISIBLE}\n", script);
    print_path(script, "lumat_lighting", g->rest);
    fputs(" addUserKnob {6 live t \"Follow the HDR input and these knobs.\" +STARTLINE}\n", script);
    fprintf(script, " live %s\n", is_keyed ? "false" : "true");
    fputs(" addUserKnob {22 update l Update -STARTLINE"
          " T \"import lumat_nuke; lumat_nuke.press_update(nuke.thisNode())\"}\n"
          " addUserKnob {22 bake l \"Bake frames...\" -STARTLINE"
          " T \"import lumat_nuke; lumat_nuke.ask_and_bake(nuke.thisNode())\"}\n",
          script);
}

/* The group carries its dome, so that the module needs no other file. */
static void print_dome(FILE *script, const StageSetup *setup) {
    fprintf(script, " addUserKnob {1 lumat_colour_space +INVISIBLE}\n lumat_colour_space %s\n",
            primaries_name(setup->provenance.primaries));
    fputs(" addUserKnob {1 lumat_directions +INVISIBLE}\n lumat_directions \"", script);
    for (size_t k = 0; k < 3 * (size_t)setup->lights; k++)
        print_plain(script, "%s%.9g", k ? " " : "", setup->directions[k]);
    fputs("\"\n addUserKnob {1 lumat_triangles +INVISIBLE}\n lumat_triangles \"", script);
    for (size_t k = 0; k < 3 * (size_t)setup->triangle_count; k++)
        fprintf(script, "%s%u", k ? " " : "", setup->triangles[k]);
    fputs("\"\n", script);
}

/* Of a light from 1, or of the traced light for 0. */
static bool print_read(Context *ctx, const Group *g, size_t light) {
    const Size size = g->T->setup.camera.size;
    const bool numbered = light ? g->shot->stages != NULL : g->shot->info.is_numbered;
    const char *tag = numbered ? ".####" : "";
    SCOPED_MEMORY char *path = light ? format_text(ctx, "%s/" BASIS_NAME, g->folder, light, tag)
                                     : format_text(ctx, "%s/" TRACED_NAME, g->folder, tag);
    if (!path)
        return false;
    fputs("Read {\n inputs 0\n file_type exr\n", g->script);
    print_path(g->script, "file", path);
    fprintf(g->script, " format \"%u %u 0 0 %u %u 1 \"\n raw true\n", size.width, size.height,
            size.width, size.height);
    if (numbered)
        print_range(g->script, g->keys->range);
    end_node(g->script, light ? "basis_" : "traced", light, light ? light : g->T->setup.lights + 1,
             0);
    return true;
}

/* Sums of equal size are merged as soon as there are two, which keeps the tree shallow.
 * Only RGB is added, so alpha is that of one basis image. */
static bool print_sum(Context *ctx, const Group *g) {
    const size_t lights = g->T->setup.lights;
    size_t merges = 0;
    for (size_t number = 1; number <= lights; number++) {
        if (!print_read(ctx, g, number))
            return false;
        fputs("Multiply {\n channels rgb\n value {", g->script);
        print_keys(g->script, g->keys->range, g->keys->weights + 3 * (number - 1), 3, 3 * lights);
        fputs(" 1}\n", g->script);
        end_node(g->script, "weight_", number, number, 2);

        const size_t due =
            number == lights ? number - 1 : number - (size_t)__builtin_popcountl(number);
        for (size_t row = 3; merges < due; row++) {
            fputs("Merge2 {\n inputs 2\n operation plus\n output rgb\n", g->script);
            end_node(g->script, "sum_", ++merges, number, row);
        }
    }
    return true;
}

/* The traced light is under the sum on the stack, so that a disabled Merge passes the sum. */
static bool print_group(Context *ctx, const Group *g) {
    FILE *script = g->script;
    const size_t last = g->T->setup.lights;
    fprintf(script, "Group {\n inputs %d\n name lumat_relight\n xpos 0\n ypos %d\n",
            g->value->env_count > 0, 4 * NODE_ROW);
    print_controls(g);
    print_dome(script, &g->T->setup);
    fputs("}\nInput {\n inputs 0\n", script);
    end_node(script, "HDR", 0, 0, 0);
    print_conversion(script, g->T->setup.provenance.primaries, " invert true\n");
    end_node(script, "from_project", 0, 0, 2);
    if ((g->keys->has_traced_light && !print_read(ctx, g, 0)) || !print_sum(ctx, g))
        return false;
    if (g->keys->is_compressed) {
        fputs("Clamp {\n channels rgb\n maximum_enable false\n", script);
        end_node(script, "no_negatives", 0, last, 17);
    }
    if (g->keys->has_traced_light) {
        fputs("Merge2 {\n inputs 2\n operation plus\n output rgba\n also_merge all\n", script);
        end_node(script, "sharp", 0, last, 18);
    }
    fputs("Multiply {\n channels rgb\n value {{\"pow(2, parent.exposure)\"}}\n", script);
    end_node(script, "gain", 0, last, 19);
    print_conversion(script, g->T->setup.provenance.primaries, "");
    end_node(script, "to_project", 0, last, 20);
    fputs("Output {\n", script);
    end_node(script, "Output1", 0, last, 22);
    fputs("end_group\n", script);
    return true;
}

/* The first panorama is the group's input, and the first set has a knob. */
static char *rest_of_lighting(Context *ctx, const LightingValue *whole) {
    LightingValue rest = {.lamps = whole->lamps,
                          .lamp_count = whole->lamp_count,
                          .weights = whole->weights,
                          .layer = whole->layer,
                          .untagged = whole->untagged,
                          .env_off = whole->env_off,
                          .gain = whole->gain,
                          .tint = whole->tint,
                          .env_lamps = whole->env_lamps,
                          .env_lamp_count = whole->env_lamp_count,
                          .gel = whole->gel,
                          .gel_count = whole->gel_count,
                          .fill = whole->fill,
                          .fill_count = whole->fill_count};
    if (whole->env_count > 1) {
        rest.env = whole->env + 1, rest.env_count = whole->env_count - 1;
        rest.from = whole->from + 1, rest.from_count = whole->from_count - 1;
    }
    if (whole->set_count > 1)
        rest.set = whole->set + 1, rest.set_count = whole->set_count - 1;
    return recipe_format(ctx, &(Recipe){rest}, NULL);
}

bool export_group_script(Context *ctx, const Shot *shot, const Keys *keys,
                         const ExportFolder *folder) {
    const LightingValue *value = &shot->recipe->value;
    const lumat_transport *first = shot->info.transport;
    const char *set = value->set_count > 0 ? *value->set : NULL;
    const bool has_mesh = set && !set_name_is_box(set);
    SCOPED_MEMORY char *images = absolute_path(ctx, folder->path, false);
    SCOPED_MEMORY char *source = keys->has_traced_light ? absolute_stage(ctx, shot) : NULL;
    SCOPED_MEMORY char *mesh = has_mesh ? absolute_path(ctx, set, false) : NULL;
    if (!images || (keys->has_traced_light && !source) || (has_mesh && !mesh))
        return false;
    SCOPED_MEMORY char *rest = rest_of_lighting(ctx, value);
    SCOPED(script_free) Script script = {0};
    if (!rest || !script_start(ctx, shot, keys, &script))
        return false;
    const Group g = {script.stream,
                     &first->stage,
                     shot,
                     keys,
                     value,
                     images,
                     source,
                     has_mesh ? mesh : set,
                     rest,
                     has_panoramas(shot),
                     ctx->files.layer || value->layer};
    return (value->env_count == 0 || print_panorama(ctx, script.stream, shot, keys->range)) &&
           print_group(ctx, &g) && script_finish(ctx, &script, folder, SCRIPT_NAME);
}
