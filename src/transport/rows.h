/* One term of a projector's T, a camera pixel at a time. */
#pragma once

#include "transport/projector.h"

/* Declare it SCOPED(term_rows_free). Threads may share it. */
typedef struct {
    const Term *term;
    Matrix turned[MAX_FACTORS]; /* Of each sparse factor that is stored as its transpose. */
    size_t longest;             /* The most columns of any factor. */
} TermRows;

bool term_rows_new(Context *ctx, const Term *term, TermRows *rows);
void term_rows_free(TermRows *rows);

/* A sparse vector that can be read by column. Declare it SCOPED(row_free). */
typedef struct {
    Rgb *values;       /* For every column. */
    uint32_t *columns; /* Those that have an entry. */
    size_t count;
    Entry *scratch;
} Row;

bool row_new(Context *ctx, const TermRows *rows, Row *row);
void row_free(Row *row);

/* Replaces the row by that of this camera pixel. */
void term_row(const TermRows *rows, uint32_t pixel, Row *row);
