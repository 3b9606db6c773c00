/* Text files with a row of numbers on each line: weights, paths and .lp files.
 * docs/limits.md gives the rules that they share. */
#pragma once

#include "base/text/lines.h"

enum { NEEDED_COLUMNS = 3, MOST_COLUMNS = 4 };

typedef struct {
    const char *columns[MOST_COLUMNS]; /* Their names. The fourth is optional, and may be NULL. */
    size_t most_rows;
    bool has_names;   /* Each row starts with a name, and a line that counts them may come first. */
    bool may_be_grey; /* If every row has one number, that stands for all three. */
} TableFormat;

typedef struct {
    double at[MOST_COLUMNS];
    const char *name;
    size_t line;
} TableRow;

/* Declare it SCOPED(table_free). */
typedef struct {
    LIST(TableRow) rows;
    bool has_fourth;
    Lines text; /* The rows' names lie in it. */
} Table;

bool table_read(Context *ctx, const char *path, const TableFormat *format, Table *table);
void table_free(Table *table);

/* What spreadsheets and scripts put around a cell. A name cannot start or end with any of it. */
#define CELL_PADDING " \t;,\""
