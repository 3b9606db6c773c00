/* A text file, line by line, however an editor saved it: UTF-8 or UTF-16 with a byte-order mark,
 * and lines that end in LF, CRLF or CR. */
#pragma once

#include "base/memory.h"

/* Declare it SCOPED(lines_close). */
typedef struct {
    char *text, *next;
    size_t number; /* Of the latest line, from 1. */
} Lines;

bool lines_open(Context *ctx, const char *path, Lines *lines);
void lines_close(Lines *lines);

/* The next line that is not blank, without the blanks around it, or NULL. It may be changed. */
char *lines_next(Lines *lines);
