#include "base/table.h"

#include "base/lines.h"
#include "base/number.h"

#include <string.h>

bool table_read(Context *ctx, const char *path, size_t most_rows, Table *table) {
    SCOPED(lines_close) Lines lines = {0};
    if (!lines_open(ctx, path, &lines))
        return false;
    for (char *line = lines_next(&lines); line; line = lines_next(&lines)) {
        line[strcspn(line, "#")] = '\0';
        Triple row;
        const int count = parse_numbers(line, row.at, 3);
        if (count != 0 && count != 3)
            return fail(ctx, LUMAT_ERROR_FORMAT,
                        "%s:%zu: expected three numbers, but found \"%.60s\"", path, lines.number,
                        line);
        if (count == 3 && table->count == most_rows)
            return fail(ctx, LUMAT_ERROR_LIMIT, "%s: past the limit of %zu lines of numbers", path,
                        most_rows);
        if (count == 3 && !LIST_PUSH(ctx, table, row))
            return false;
    }
    return true;
}
