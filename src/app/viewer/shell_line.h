/* A command line, quoted so that a POSIX shell reads back each word as it was. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* It must not move between these two calls. */
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} ShellLine;

/* False if memory has run out. `start` is not quoted. */
bool line_open(ShellLine *line, const char *start);

/* UTF-8 text for free(), or NULL if memory has run out. */
char *line_close(ShellLine *line);

/* A file's name, which must not pass for an option. */
void line_operand(ShellLine *line, const char *path);

void line_flag(ShellLine *line, const char *option, bool given);

/* A NULL value adds nothing. */
void line_text(ShellLine *line, const char *option, const char *value);

/* Between commas. Floats take as few digits as give them back, and doubles take up to 15. */
void line_floats(ShellLine *line, const char *option, const float *numbers, size_t count);
void line_doubles(ShellLine *line, const char *option, const double *numbers, size_t count);
