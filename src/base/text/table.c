#include "base/text/table.h"

#include "base/math/vector.h"
#include "base/text/number.h"

#include <ctype.h>

/* A row may also have its own number, such as its frame's. */
enum { ROW_NUMBER = MOST_COLUMNS, MOST_CELLS = MOST_COLUMNS + 1, CELL_BYTES = 64 };

/* The last cells of a line, from the left. They are found from the right, since a name may hold
 * anything. */
typedef struct {
    char text[MOST_CELLS][CELL_BYTES];
    double numbers[MOST_CELLS]; /* NaN for a cell that is not one. */
    size_t count;
    size_t rest;    /* The length of what comes before them. */
    bool has_a_gap; /* An empty cell lies before one of them. */
} Cells;

typedef struct {
    const char *path;
    const TableFormat *format;
    Table *table;
    size_t cells;               /* In each row. 0 until the heading or the first row says. */
    size_t meaning[MOST_CELLS]; /* Each cell's column. */
    bool has_heading;
    double stated_rows;
    double last_first; /* The first cell of the row before. */
    bool first_counts; /* The first cells so far are whole numbers that rise by one. */
} Reader;

static size_t without_padding(const char *text, size_t length) {
    while (length > 0 && strchr(CELL_PADDING, text[length - 1]))
        length--;
    return length;
}

static size_t count_delimiters(const char *text, size_t from, size_t to) {
    size_t count = 0;
    for (size_t i = from; i < to; i++)
        count += strchr(",;\t", text[i]) != NULL;
    return count;
}

/* Any comma that is left in a cell is its decimal sign. */
static double number_in(const char *cell) {
    char text[CELL_BYTES];
    memcpy(text, cell, CELL_BYTES);
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    double number;
    return !strchr(text, ',') && parse_numbers(text, &number, 1) == 1 ? number : NAN;
}

static Cells split_cells(const char *line, const char *separators, size_t most) {
    Cells cells = {.rest = without_padding(line, strlen(line))};
    while (cells.count < most && cells.rest > 0) {
        size_t start = cells.rest;
        while (start > 0 && !strchr(separators, line[start - 1]))
            start--;
        start += strspn(line + start, ",");
        memmove(cells.text[1], cells.text[0], cells.count++ * CELL_BYTES);
        const size_t length = cells.rest - start;
        snprintf(cells.text[0], CELL_BYTES, "%.*s", length < CELL_BYTES ? (int)length : 0,
                 line + start);
        cells.rest = without_padding(line, start);
        cells.has_a_gap |= count_delimiters(line, cells.rest, start) > (cells.rest > 0);
    }
    for (size_t k = 0; k < cells.count; k++)
        cells.numbers[k] = number_in(cells.text[k]);
    return cells;
}

static size_t count_numbers(const Cells *cells) {
    size_t count = 0;
    for (size_t k = 0; k < cells->count; k++)
        count += !isnan(cells->numbers[k]);
    return count;
}

/* Commas separate cells only if the line does not read as numbers with decimal commas. */
static Cells cells_of(const Reader *reader, const char *line) {
    const size_t most = reader->format->has_names ? NEEDED_COLUMNS : MOST_CELLS;
    const Cells cells = split_cells(line, " \t;\"", most);
    return count_numbers(&cells) == cells.count && (cells.rest > 0 || !reader->format->has_names)
               ? cells
               : split_cells(line, CELL_PADDING, most);
}

/* A spreadsheet's #N/A or #REF! is no comment: to skip its line would shift all that follow. */
static void drop_comment(char *mark) {
    const char after = mark[1 + strspn(mark + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0")];
    if (after != '!' && after != '?' && strncmp(mark, "#N/A", 4) != 0)
        *mark = '\0';
}

/* A name may have a # in it, so there one starts a comment only at the start or after the numbers.
 */
static Cells cells_without_comment(const Reader *reader, char *line) {
    char *mark = strchr(line, '#');
    if (mark && (!reader->format->has_names || mark == line + strspn(line, CELL_PADDING)))
        drop_comment(mark);
    const Cells cells = cells_of(reader, line);
    if (count_numbers(&cells) == cells.count || !(mark = strrchr(line, '#')))
        return cells;
    drop_comment(mark);
    return cells_of(reader, line);
}

/* "x", "lx" and "pos_x" all name x, and "r" names red. */
static size_t column_named(const TableFormat *format, const char *word) {
    const size_t length = strlen(word);
    for (size_t k = MOST_COLUMNS; k-- > 0;) {
        const char *name = format->columns[k];
        if (name && length > 0 &&
            (strcasecmp(word, name) == 0 ||
             (strlen(name) == 1 && tolower((unsigned char)word[length - 1]) == *name &&
              strcasecmp(word, "index") != 0) ||
             (length == 1 && tolower((unsigned char)*word) == *name)))
            return k;
    }
    return strcasecmp(word, "frame") == 0 || strcasecmp(word, "index") == 0 ||
                   strcasecmp(word, "light") == 0
               ? ROW_NUMBER
               : MOST_CELLS;
}

/* It may list the columns in any order. */
static bool take_heading(Reader *reader, const Cells *cells) {
    unsigned seen = 0;
    for (size_t k = 0; k < cells->count; k++) {
        const size_t column = reader->meaning[k] = column_named(reader->format, cells->text[k]);
        if (column == MOST_CELLS || seen >> column & 1)
            return false;
        seen |= 1u << column;
    }
    const unsigned needed = (1u << NEEDED_COLUMNS) - 1;
    reader->has_heading =
        (seen & needed) == needed && (reader->format->has_names || cells->rest == 0);
    reader->cells = reader->has_heading ? cells->count : 0;
    return reader->has_heading;
}

static size_t most_columns(const TableFormat *format) {
    return format->columns[NEEDED_COLUMNS] ? MOST_COLUMNS : NEEDED_COLUMNS;
}

/* With no heading, a cell too many is the row's own number. */
static void assume_columns(Reader *reader, size_t cells) {
    const bool is_numbered = cells == most_columns(reader->format) + 1;
    reader->cells = (cells >= NEEDED_COLUMNS && cells <= most_columns(reader->format) + 1) ||
                            (cells == 1 && reader->format->may_be_grey)
                        ? cells
                        : NEEDED_COLUMNS;
    for (size_t k = 0; k < reader->cells; k++)
        reader->meaning[k] = !is_numbered ? k : k == 0 ? ROW_NUMBER : k - 1;
}

static bool add_row(Context *ctx, Reader *reader, char *line, const Cells *cells) {
    const TableFormat *format = reader->format;
    Table *table = reader->table;
    const size_t number = table->text.number, name_start = strspn(line, CELL_PADDING);
    if (reader->cells == 0)
        assume_columns(reader, cells->count);
    const bool are_numbers =
        count_numbers(cells) == cells->count && (cells->rest > 0) == format->has_names;
    if (are_numbers && cells->has_a_gap &&
        (cells->count < reader->cells ||
         (!reader->has_heading && cells->count < most_columns(format))))
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s:%zu: a cell is empty in \"%.60s\"", reader->path,
                    number, line);
    if (!are_numbers || cells->count != reader->cells)
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s:%zu: expected %s%s, but found \"%.80s\"",
                    reader->path, number, format->has_names ? "a photograph's name and " : "",
                    (const char *[]){"one number", "", "three numbers", "four numbers",
                                     "five numbers"}[reader->cells - 1],
                    line);
    if (table->rows.count == format->most_rows)
        return fail(ctx, LUMAT_ERROR_LIMIT, "%s: past the limit of %zu lines of numbers",
                    reader->path, format->most_rows);

    line[cells->rest] = '\0';
    TableRow row = {.name = line + min_size(name_start, cells->rest), .line = number};
    for (size_t k = 0; k < cells->count; k++) {
        if (reader->meaning[k] != ROW_NUMBER)
            row.at[reader->meaning[k]] = cells->numbers[k];
        table->has_fourth |= reader->meaning[k] == NEEDED_COLUMNS;
    }
    if (cells->count == 1)
        row.at[1] = row.at[2] = row.at[0];
    size_t counter = 0;
    for (size_t k = 0; k < cells->count; k++)
        counter = reader->meaning[k] == ROW_NUMBER ? k : counter;
    const double first = cells->numbers[counter];
    reader->first_counts = table->rows.count == 0
                               ? first >= 0 && first == floor(first)
                               : reader->first_counts && first == reader->last_first + 1;
    reader->last_first = first;
    if (reader->meaning[counter] == ROW_NUMBER && !reader->first_counts)
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s:%zu: the line has a number too many, or else its row's number, %g, is out "
                    "of sequence",
                    reader->path, number, first);
    return LIST_PUSH(ctx, &table->rows, row);
}

static bool check_whole_table(Context *ctx, const Reader *reader) {
    const Table *table = reader->table;
    const char *const *names = reader->format->columns;
    if (!reader->has_heading && table->has_fourth && reader->cells == MOST_COLUMNS &&
        reader->first_counts && table->rows.count > 1)
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s:%zu: the first column may be frame numbers; start the file with the line "
                    "\"frame %s %s %s\" if it is, and \"%s %s %s %s\" if not",
                    reader->path, table->rows.items->line, names[0], names[1], names[2], names[0],
                    names[1], names[2], names[3]);
    return reader->stated_rows < 0 || reader->stated_rows == (double)table->rows.count ||
           fail(ctx, LUMAT_ERROR_FORMAT, "%s: the count is %.0f, but %zu photographs are listed",
                reader->path, reader->stated_rows, table->rows.count);
}

bool table_read(Context *ctx, const char *path, const TableFormat *format, Table *table) {
    Reader reader = {path, format, table, .stated_rows = -1};
    if (!lines_open(ctx, path, &table->text))
        return false;
    for (char *line = lines_next(&table->text); line; line = lines_next(&table->text)) {
        const Cells cells = cells_without_comment(&reader, line);
        const bool is_early = table->rows.count == 0;
        if (cells.count == 0 || (is_early && !reader.has_heading && take_heading(&reader, &cells)))
            continue;
        if (is_early && format->has_names && reader.stated_rows < 0 && cells.count == 1 &&
            cells.numbers[0] >= 0)
            reader.stated_rows = cells.numbers[0];
        else if (!add_row(ctx, &reader, line, &cells))
            return false;
    }
    return check_whole_table(ctx, &reader);
}

void table_free(Table *table) {
    free(table->rows.items);
    lines_close(&table->text);
}
