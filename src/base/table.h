/* Text files of three numbers a line, such as weights and positions. */
#pragma once

#include "base/memory.h"

typedef struct {
    double at[4];
} TableRow;

typedef LIST(TableRow) Table;

/* Blanks, commas or semicolons separate the numbers, as a spreadsheet may save them. Empty lines, a
 * heading of x y z or r g b, and what follows a #, are skipped.
 * Free the table's items even if this fails. If `has_fourth` is set, every line may have a fourth
 * number, and it says whether they do. */
bool table_read(Context *ctx, const char *path, size_t most_rows, bool *has_fourth, Table *table);
