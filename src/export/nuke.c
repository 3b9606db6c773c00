/* A Nuke script builds its graph on a stack: each node pops its inputs, and pushes itself. */
#include "export/nuke.h"

#include "base/number.h"
#include "image/codec.h"
#include "set/proxy.h"

#include <errno.h>

enum { COLUMN = 110, ROW = 60 }; /* Of the node graph. */

/* Tcl reads a file knob twice: with the script, and again each time that the knob is used. */
static void print_path(FILE *script, const char *knob, const char *path) {
    fprintf(script, " %s \"", knob);
    for (const char *c = path; *c; c++)
        if (strchr("[]$\\", *c))
            fprintf(script, "\\\\\\%c", *c);
        else if (strchr("\"{}", *c))
            fprintf(script, "\\%c", *c);
        else if (*c == '\n' || *c == '\r')
            fputs(*c == '\n' ? "\\n" : "\\r", script);
        else
            fputc(*c, script);
    fputs("\"\n", script);
}

/* Nuke takes relative paths from where it was started. For free(). */
static char *absolute(Context *ctx, const char *path) {
    char *whole = realpath(path, NULL);
    if (!whole)
        record_failure(ctx, LUMAT_ERROR_FILE, "%s: cannot open: %s", path, strerror(errno));
    else if (strpbrk(whole, "#%"))
        warn(ctx, "%s: Nuke takes # and %% in a path for a frame number; rename it", whole);
    return whole;
}

static void end_node(FILE *script, const char *name, size_t number, size_t column, size_t row) {
    fprintf(script, " name %s", name);
    if (number)
        fprintf(script, "%04zu", number);
    fprintf(script, "\n xpos %zu\n ypos %zu\n}\n", column * COLUMN, row * ROW);
}

static void print_position(FILE *script, const char *knob, const char *label, lumat_position p) {
    print_plain(script, " addUserKnob {13 %s l \"%s\"}\n %s {%.9g %.9g %.9g}\n", knob, label, knob,
                p.at[X], p.at[Y], p.at[Z]);
}

/* Nuke's own colour management works in Rec.709. With OCIO, the configuration decides. */
#define IS_ACES_PROJECT                                                                            \
    "\\[string equal \\[value root.colorManagement] OCIO] && "                                     \
    "\\[regexp -nocase aces \\[list \\[value root.OCIO_config] "                                   \
    "\\[file tail \\[value root.customOCIOConfigPath]] \\[value root.workingSpaceLUT]]]"

/* Of a pair of nodes, the one that leads to the project's space is on. A node that would change
 * nothing is left out. */
static void print_conversion(FILE *script, Primaries from, const char *group, size_t column,
                             size_t row) {
    for (int aces = 0; aces < 2; aces++) {
        const Frame m = colour_matrix(from, aces ? ACESCG : REC709);
        if (same_primaries(from, aces ? ACESCG : REC709))
            continue;
        fputs("ColorMatrix {\n channels rgb\n matrix {", script);
        for (const Vec3 *line = (const Vec3[]){m.s, m.t, m.n}, *end = line + 3; line < end; line++)
            print_plain(script, "{%.7g %.7g %.7g} ", (*line)[0], (*line)[1], (*line)[2]);
        fprintf(script, "}\n disable {{\"%s%s.aces\"}}\n", aces ? "!" : "", group);
        end_node(script, aces ? "to_acescg" : "to_rec709", 0, column, row + (size_t)aces);
    }
}

static void print_controls(FILE *script, const lumat_export_opts *opts, const char *set) {
    print_plain(
        script,
        " addUserKnob {20 lumat}\n"
        " addUserKnob {7 rotation t \"Degrees about +Y. It needs the lumat_nuke module.\" R -180 "
        "180}\n"
        " rotation %.9g\n"
        " addUserKnob {7 exposure t \"Stops.\" R -8 8}\n"
        " exposure 0\n"
        " addUserKnob {2 set_mesh l set t \"A mesh, or box:W,H,D. Leave it empty for none.\"}\n",
        opts->rotate);
    if (set)
        print_path(script, "set_mesh", set);
    print_position(script, "shot_from", "HDR shot from", opts->from);
    print_plain(script,
                " addUserKnob {7 shot_turn l \"HDR turn\" t \"Degrees about +Y, to fit the set.\" "
                "R -180 180}\n shot_turn %.9g\n",
                opts->turn);
    print_position(script, "subject_at", "subject at", opts->at);
    fputs(" addUserKnob {6 aces l \"ACEScg project\" t \"Off, the working space is Rec.709.\" "
          "+STARTLINE}\n"
          " aces {{\"" IS_ACES_PROJECT "\"}}\n"
          " addUserKnob {6 live t \"Follow the HDR input and these knobs.\" +STARTLINE}\n"
          " live true\n"
          " addUserKnob {22 update l Update -STARTLINE"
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

/* Sums of equal size are merged as soon as there are two, which keeps the tree shallow.
 * Only RGB is added, so alpha is that of one basis image. */
static bool print_sum(Context *ctx, FILE *script, const StageSetup *setup, const float *weights,
                      const char *folder) {
    const Size size = setup->camera.size;
    size_t merges = 0;
    for (size_t number = 1; number <= setup->lights; number++) {
        SCOPED_MEMORY char *path = format_text(ctx, "%s/" BASIS_NAME, folder, number);
        if (!path)
            return false;
        fputs("Read {\n inputs 0\n file_type exr\n", script);
        print_path(script, "file", path);
        fprintf(script, " format \"%u %u 0 0 %u %u 1 \"\n raw true\n", size.width, size.height,
                size.width, size.height);
        end_node(script, "basis_", number, number, 0);

        const Rgb w = weights ? load3(weights + 3 * (number - 1)) : WHITE;
        print_plain(script, "Multiply {\n channels rgb\n value {%.9g %.9g %.9g 1}\n", w[0], w[1],
                    w[2]);
        end_node(script, "weight_", number, number, 2);

        const size_t due =
            number == setup->lights ? number - 1 : number - (size_t)__builtin_popcountl(number);
        for (size_t row = 3; merges < due; row++) {
            fputs("Merge2 {\n inputs 2\n operation plus\n output rgb\n", script);
            end_node(script, "sum_", ++merges, number, row);
        }
    }
    return true;
}

static bool print_group(Context *ctx, FILE *script, const StageTransport *T,
                        const lumat_export_opts *opts, const char *folder, const char *set) {
    const size_t last = T->setup.lights;
    fprintf(script, "Group {\n inputs %d\n name lumat_relight\n xpos 0\n ypos %d\n",
            opts->panorama != NULL, 4 * ROW);
    print_controls(script, opts, set);
    print_dome(script, &T->setup);
    fputs("}\nInput {\n inputs 0\n", script);
    end_node(script, "HDR", 0, 0, 0);
    if (!print_sum(ctx, script, &T->setup, opts->weights, folder))
        return false;
    if (T->mixes) {
        fputs("Clamp {\n channels rgb\n maximum_enable false\n", script);
        end_node(script, "no_negatives", 0, last, 18);
    }
    fputs("Multiply {\n channels rgb\n value {{\"pow(2, parent.exposure)\"}}\n", script);
    end_node(script, "gain", 0, last, 19);
    print_conversion(script, T->setup.provenance.primaries, "parent", last, 20);
    fputs("Output {\n", script);
    end_node(script, "Output1", 0, last, 22);
    fputs("end_group\n", script);
    return true;
}

/* Nuke ignores a linear file's primaries. It reads other files as sRGB, as lumat mostly does. */
static bool print_panorama(Context *ctx, FILE *script, const char *path) {
    const bool is_linear = has_extension(path, ".exr") || has_extension(path, ".hdr");
    Context quiet = {.threads = ctx->threads, .files = ctx->files};
    SCOPED_IMAGE Image *panorama =
        is_linear ? image_read(&quiet, path, (Decoding){AS_CAMERA, .no_alpha = true}) : NULL;
    if (is_linear && !panorama)
        return fail(ctx, quiet.status, "%s", quiet.message);
    if (ctx->files.layer)
        warn(ctx, "%s: the script reads its main layer; shuffle %s into it to keep the group live",
             path, ctx->files.layer);
    fputs("Read {\n inputs 0\n", script);
    print_path(script, "file", path);
    fputs(panorama ? " raw true\n" : "", script);
    end_node(script, "panorama", 0, 0, 0);
    if (panorama)
        print_conversion(script, stated_or(panorama->primaries, REC709), "lumat_relight", 0, 2);
    return true;
}

static bool write_sealed(Context *ctx, const char *folder, const char *text, size_t size) {
    SCOPED_MEMORY char *path = format_text(ctx, "%s/" SCRIPT_NAME, folder);
    SCOPED(output_discard) Output output = {0};
    const ScriptSeal seal = script_seal(text, size);
    return path && output_open(ctx, path, &output) &&
           output_write(ctx, &output, seal.text, strlen(seal.text)) &&
           output_write(ctx, &output, text, size) && output_commit(ctx, &output);
}

bool export_nuke_script(Context *ctx, const StageTransport *T, const lumat_export_opts *opts,
                        const ExportFolder *folder) {
    const bool has_mesh = opts->set && !set_name_is_box(opts->set);
    SCOPED_MEMORY char *images = absolute(ctx, folder->path);
    SCOPED_MEMORY char *panorama = opts->panorama ? absolute(ctx, opts->panorama) : NULL;
    SCOPED_MEMORY char *mesh = has_mesh ? absolute(ctx, opts->set) : NULL;
    if (!images || (opts->panorama && !panorama) || (has_mesh && !mesh))
        return false;
    SCOPED_MEMORY char *text = NULL;
    size_t size = 0;
    FILE *script = open_memstream(&text, &size);
    if (!script)
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    fputs("version 13.0 v1\n", script);
    const bool printed = (!panorama || print_panorama(ctx, script, panorama)) &&
                         print_group(ctx, script, T, opts, images, has_mesh ? mesh : opts->set);
    return (fclose(script) == 0 || fail(ctx, LUMAT_ERROR_MEMORY, "out of memory")) && printed &&
           write_sealed(ctx, folder->unfinished, text, size);
}
