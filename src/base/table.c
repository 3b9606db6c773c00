#include "base/table.h"

#include "base/lines.h"
#include "base/number.h"

#include <ctype.h>
#include <string.h>

/* Undoes a spreadsheet's quotes and semicolons. A comma between digits is a decimal sign if it
 * cannot be a separator: inside quotes, or where semicolons or tabs separate. */
static void simplify(char *line) {
    const bool has_separators = strpbrk(line, ";\t") != NULL;
    bool quoted = false;
    for (char *c = line; *c; c++) {
        quoted ^= *c == '"';
        if (*c == '"' || *c == ';')
            *c = ' ';
        else if (*c == ',' && (quoted || has_separators) && c > line &&
                 isdigit((unsigned char)c[-1]) && isdigit((unsigned char)c[1]))
            *c = '.';
    }
}

/* A spreadsheet's #N/A or #REF! is no comment: to skip its line would shift all that follow. */
static void drop_comment(char *line) {
    char *mark = strchr(line, '#');
    if (!mark)
        return;
    const char after = mark[1 + strspn(mark + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0")];
    if (after != '!' && after != '?' && strncmp(mark, "#N/A", 4) != 0)
        *mark = '\0';
}

static bool is_heading(const char *line) {
    char letters[16] = "";
    for (size_t count = 0; *line && count + 1 < sizeof letters; line++)
        if (!strchr(" \t,", *line))
            letters[count++] = *line;
    return strcasecmp(letters, "xyz") == 0 || strcasecmp(letters, "rgb") == 0 ||
           strcasecmp(letters, "xyzheading") == 0;
}

bool table_read(Context *ctx, const char *path, size_t most_rows, bool *has_fourth, Table *table) {
    int columns = 3;
    SCOPED(lines_close) Lines lines = {0};
    if (!lines_open(ctx, path, &lines))
        return false;
    for (char *line = lines_next(&lines); line; line = lines_next(&lines)) {
        drop_comment(line);
        simplify(line);
        if (table->count == 0 && is_heading(line))
            continue;
        TableRow row = {0};
        const int count = parse_numbers(line, row.at, 4);
        if (count == 0)
            continue;
        if (table->count == 0 && has_fourth && (*has_fourth = count == 4))
            columns = 4;
        if (count != columns)
            return fail(ctx, LUMAT_ERROR_FORMAT, "%s:%zu: expected %s numbers, but found \"%.60s\"",
                        path, lines.number, columns == 3 ? "three" : "four", line);
        if (table->count == most_rows)
            return fail(ctx, LUMAT_ERROR_LIMIT, "%s: past the limit of %zu lines of numbers", path,
                        most_rows);
        if (!LIST_PUSH(ctx, table, row))
            return false;
    }
    return true;
}
