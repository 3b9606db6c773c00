#include "export/nuke/script.h"

#include "base/text/number.h"
#include "image/formats/codec.h"

/* Each entry of the matrix asks the project's own colour management, through colour.py. Its
 * columns are the primaries of `from`, which that is given both in Rec.709 and in ACES2065-1. */
void print_conversion(FILE *script, Primaries from, const char *knobs) {
    const Frame rec709 = colour_matrix(from, REC709), ap0 = colour_matrix(from, ACES2065);
    const Vec3 rows[] = {rec709.s, rec709.t, rec709.n};
    fprintf(script, "ColorMatrix {\n channels rgb\n%s matrix {", knobs);
    for (int row = 0; row < 3; row++) {
        fputs("{", script);
        for (int c = 0; c < 3; c++)
            print_plain(script, "{\"\\[python nuke.lumat_in_project(%d,%.7g,%.7g,%.7g,%.7g)]\"} ",
                        row, rows[row][c], ap0.s[c], ap0.t[c], ap0.n[c]);
        fputs("} ", script);
    }
    fputs("}\n", script);
    print_text(script, "onCreate", NUKE_SCRIPTS->text);
}

void print_range(FILE *script, KeyRange range) {
    const uint32_t last = range.first + range.count - 1;
    fprintf(script, " first %u\n last %u\n origfirst %u\n origlast %u\n origset true\n",
            range.first, last, range.first, last);
}

/* Nuke ignores a linear file's primaries. It reads other files as sRGB, as lumat mostly does. */
bool print_panorama(Context *ctx, FILE *script, const Shot *shot, KeyRange range) {
    const LightingValue *value = &shot->recipe->value;
    const char *name = value->env[0], *sequence = has_panoramas(shot) ? name : NULL;
    const FileName first = with_number(name, shot->info.first);
    const char *path = sequence ? first.text : name;
    SCOPED_MEMORY char *file = absolute_path(ctx, sequence ? sequence : path, sequence);
    if (!file)
        return false;
    const bool is_linear = has_extension(path, ".exr") || has_extension(path, ".hdr");
    Context quiet = {.threads = ctx->threads, .files = ctx->files};
    quiet.files.layer = ctx->files.layer ? ctx->files.layer : (char *)value->layer;
    quiet.files.untagged = ctx->files.untagged ? ctx->files.untagged : value->untagged;
    SCOPED_IMAGE Image *panorama =
        is_linear ? image_read(&quiet, path, (Decoding){AS_CAMERA, .no_alpha = true}) : NULL;
    if (is_linear && !panorama)
        return fail(ctx, quiet.status, "%s", quiet.message);
    if (quiet.files.layer)
        warn(ctx,
             "%s: the script reads its main layer; shuffle %s into it before you make the group "
             "live",
             path, quiet.files.layer);
    fputs("Read {\n inputs 0\n", script);
    print_path(script, "file", file);
    if (sequence)
        print_range(script, range);
    fputs(panorama ? " raw true\n" : "", script);
    end_node(script, "panorama", 0, 0, 0);
    if (panorama) {
        print_conversion(script, stated_or(panorama->primaries, REC709), "");
        end_node(script, "panorama_to_project", 0, 0, 2);
    }
    return true;
}

bool script_start(Context *ctx, const Shot *shot, const Keys *keys, Script *script) {
    if (!(script->stream = open_memstream(&script->text, &script->size)))
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    fputs("version 13.0 v1\n", script->stream);
    const lumat_shot_info *info = &shot->info;
    const Pinhole *camera = &info->transport->stage.setup.camera;
    if (info->is_numbered)
        fprintf(script->stream,
                "Root {\n inputs 0\n frame %u\n first_frame %u\n last_frame %u\n}\n", info->first,
                info->first, info->first + info->count - 1);
    if (shot->stages && camera->pitch > 0)
        print_camera(script->stream, keys->range, keys->cameras, camera->is_orthographic);
    return true;
}

bool write_beside(Context *ctx, const ExportFolder *folder, const char *name, const char *heading,
                  const char *text, size_t size) {
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%s", folder->unfinished, name);
    SCOPED(output_discard) Output output = {0};
    return path && output_open(ctx, path, &output) &&
           output_write(ctx, &output, heading, strlen(heading)) &&
           output_write(ctx, &output, text, size) && output_commit(ctx, &output);
}

bool script_finish(Context *ctx, Script *script, const ExportFolder *folder, const char *name) {
    return (fflush(script->stream) == 0 || fail(ctx, LUMAT_ERROR_MEMORY, "out of memory")) &&
           write_beside(ctx, folder, name,
                        checksum_line(NUKE_COMMENT, script->text, script->size).text, script->text,
                        script->size);
}

void script_free(Script *script) {
    if (script->stream)
        fclose(script->stream);
    free(script->text);
}
