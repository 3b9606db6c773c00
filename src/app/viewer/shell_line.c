#include "app/viewer/shell_line.h"

#include <float.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const char PLAIN[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+:,./-";

bool line_open(ShellLine *line, const char *start) {
    *line = (ShellLine){0};
    line->stream = open_memstream(&line->text, &line->size);
    if (line->stream)
        fputs(start, line->stream);
    return line->stream != NULL;
}

char *line_close(ShellLine *line) {
    const bool failed = ferror(line->stream);
    if (fclose(line->stream) == 0 && !failed)
        return line->text;
    free(line->text);
    return NULL;
}

static bool is_utf8(const char *text) {
    json_t *string = json_string(text);
    const bool valid = string != NULL;
    json_decref(string);
    return valid;
}

/* Bytes that a clipboard or a terminal would change are left to printf. That cannot give a newline,
 * which is safe between quotes. */
static void put_quoted(FILE *stream, const char *word) {
    if (*word && !word[strspn(word, PLAIN)]) {
        fputs(word, stream);
        return;
    }
    const bool is_text = is_utf8(word);
    fputc('\'', stream);
    for (const unsigned char *byte = (const unsigned char *)word; *byte; byte++)
        if (*byte == '\'')
            fputs("'\\''", stream);
        else if ((*byte < ' ' && *byte != '\n') || *byte == 0x7f || (*byte > 0x7f && !is_text))
            fprintf(stream, "'\"$(printf '\\%03o')\"'", *byte);
        else
            fputc(*byte, stream);
    fputc('\'', stream);
}

void line_operand(ShellLine *line, const char *path) {
    fputs(*path == '-' ? " ./" : " ", line->stream);
    put_quoted(line->stream, path);
}

void line_flag(ShellLine *line, const char *option, bool given) {
    if (given)
        fprintf(line->stream, " %s", option);
}

void line_text(ShellLine *line, const char *option, const char *value) {
    if (!value)
        return;
    fprintf(line->stream, " %s ", option);
    put_quoted(line->stream, value);
}

static void put_float(FILE *stream, float number) {
    char text[32];
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number == 0 ? 0 : number); /* Never -0. */
        if ((float)strtod(text, NULL) == number)
            break;
    }
    fputs(text, stream);
}

void line_floats(ShellLine *line, const char *option, const float *numbers, size_t count) {
    line_flag(line, option, true);
    for (size_t i = 0; i < count; i++) {
        fputc(i == 0 ? ' ' : ',', line->stream);
        put_float(line->stream, numbers[i]);
    }
}

void line_doubles(ShellLine *line, const char *option, const double *numbers, size_t count) {
    line_flag(line, option, true);
    for (size_t i = 0; i < count; i++)
        fprintf(line->stream, "%c%.*g", i == 0 ? ' ' : ',', DBL_DIG, numbers[i]);
}
