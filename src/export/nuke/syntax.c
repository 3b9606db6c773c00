#include "export/nuke/syntax.h"

#include "base/os/folder.h"
#include "base/text/number.h"

#include <string.h>

char *absolute_path(Context *ctx, const char *path, bool is_sequence) {
    const bool is_relative_sequence = is_sequence && *path != '/';
    if (is_sequence && !is_relative_sequence)
        return copy_text(ctx, path);
    SCOPED_MEMORY char *whole = whole_path(ctx, is_relative_sequence ? "." : path);
    if (!whole)
        return NULL;
    if (!strpbrk(whole, "#%"))
        return is_sequence ? format_text(ctx, "%s/%s", whole, path) : TAKE(whole);
    record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                   "%s: Nuke takes # and %% in a path for a frame number; rename it", whole);
    return NULL;
}

/* Tcl reads a file knob twice: with the script, and again each time that the knob is used. */
void print_path(FILE *script, const char *knob, const char *path) {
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

void print_text(FILE *script, const char *knob, Bytes text) {
    fprintf(script, " %s \"", knob);
    for (const uint8_t *c = text.data; c < text.data + text.size; c++)
        if (*c == '\n')
            fputs("\\n", script);
        else
            fprintf(script, strchr("[]$\\\"{}", *c) ? "\\%c" : "%c", *c);
    fputs("\"\n", script);
}

bool print_keys(FILE *script, KeyRange range, const double *values, size_t width, size_t stride) {
    bool any_changes = false;
    for (size_t k = 0; k < width; k++) {
        bool changes = false;
        for (size_t frame = 1; frame < range.count; frame++)
            changes |= values[frame * stride + k] != values[k];
        any_changes |= changes;
        fputs(k ? " " : "", script);
        if (changes)
            fprintf(script, "{curve x%u ", range.first);
        for (size_t frame = 0; frame < (changes ? range.count : 1); frame++)
            print_plain(script, "%s%.9g", frame ? " " : "", values[frame * stride + k]);
        fputs(changes ? "}" : "", script);
    }
    return any_changes;
}

void end_node(FILE *script, const char *name, size_t number, size_t column, size_t row) {
    fprintf(script, " name %s", name);
    if (number)
        fprintf(script, "%04zu", number);
    fprintf(script, "\n xpos %zu\n ypos %zu\n}\n", column * NODE_COLUMN, row * NODE_ROW);
}
