/* A text mesh file, word by word. It may be gigabytes, so it is read where it lies. */
#pragma once

#include "base/os/file.h"

#include <locale.h>

/* Declare it SCOPED(words_close). */
typedef struct {
    const uint8_t *at, *end;
    size_t line; /* From 1. */
    locale_t points;
} Words;

/* Skips a UTF-8 byte-order mark. */
bool words_open(Context *ctx, Bytes text, Words *words);
void words_close(Words *words);

/* Empty at the end of the line. A backslash there continues the line. */
Bytes next_word(Words *words);

/* Without the blanks around it. For free(). */
char *rest_of_line(Context *ctx, Words *words);

/* Steps past LF, CRLF or CR. False at the end of the text. */
bool next_line(Words *words);

bool word_is(Bytes word, const char *text);

/* The number that the word starts with, which may have a decimal comma. NaN if there is none. */
double word_number(const Words *words, Bytes word);
