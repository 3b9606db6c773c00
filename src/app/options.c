/* What a command's table of options drives: parsing, the checks of what goes together, and help. */
#include "app/command.h"
#include "app/report.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { MOST_OPTIONS = 96, FIRST_CODE = 256, TERM_BYTES = 128, LIST_BYTES = 512 };

typedef struct {
    const Option *option;
    const Option *group; /* The outermost row that brought it in, or NULL. */
} Row;

typedef struct {
    Row rows[MOST_OPTIONS];
    size_t count;
} Rows;

static const Row *row_named(const Rows *all, const char *name) {
    for (const Row *row = all->rows; row < all->rows + all->count; row++)
        if (strcmp(row->option->name, name) == 0)
            return row;
    return NULL;
}

static void add_rows(const Option *table, const Option *group, Rows *all) {
    for (const Option *option = table; option->name || option->group; option++)
        if (option->group)
            add_rows(option->group, group ? group : option, all);
        else if (!row_named(all, option->name) && all->count < MOST_OPTIONS)
            all->rows[all->count++] = (Row){option, group};
}

static Rows rows_of(const Command *command) {
    static const Option COMMON[] = {GROUP("Any command", COMMON_OPTIONS), {0}};
    Rows all = {0};
    add_rows(command->options, NULL, &all);
    add_rows(COMMON, NULL, &all);
    return all;
}

const Option *find_option(const Command *command, const char *name) {
    const Rows all = rows_of(command);
    const Row *row = row_named(&all, name);
    return row ? row->option : NULL;
}

static const char *value_of(const Option *option) {
    return option->choices ? option->choices() : option->value ? option->value : "";
}

/* A short command has no headings. */
static void print_help(const Command *command, const Rows *all) {
    enum { MOST_UNGROUPED = 14 };
    printf("usage: lumat %s %s\n\n%s.\n\n", command->name, command->usage, command->summary);
    const Option *group = NULL;
    for (const Row *row = all->rows; row < all->rows + all->count; row++) {
        const Option *option = row->option;
        if (row->group && row->group != group && row->group->help && all->count > MOST_UNGROUPED)
            printf("%s%s:\n", row > all->rows ? "\n" : "", row->group->help);
        group = row->group;
        char spelling[TERM_BYTES];
        snprintf(spelling, sizeof spelling, "%s--%s %s",
                 option->letter ? (char[]){'-', option->letter, ',', ' ', '\0'} : "", option->name,
                 value_of(option));
        printf("  %-25s  %s", spelling, option->help);
        if (option->fallback)
            printf(" (default: %s)", option->fallback);
        puts(option->repeats ? "; repeatable" : "");
    }
}

static Exit take_value(const Option *option, const char *text, Arguments *args) {
    if (option->kind && !is_valid(option, text))
        return option->most > 0 ? misuse("--%s needs %s up to %g, not \"%s\"", option->name,
                                         option->kind->description, option->most, text)
                                : misuse("--%s needs %s, not \"%s\"", option->name,
                                         option->kind->description ? option->kind->description
                                                                   : value_of(option),
                                         text);
    if (option->repeats && texts_of(args, option->name).count == MOST_TEXTS)
        return misuse("--%s can be given at most %d times", option->name, MOST_TEXTS);
    args->said[args->count++] = (Said){option->name, option->kind ? text : ""};
    return EXIT_OK;
}

static Exit take_operands(const Rows *all, int count, Arguments *args) {
    const Command *command = args->command;
    if (count > command->operand_count)
        return misuse("\"%s\" is one argument too many; usage: lumat %s %s",
                      args->operands[command->operand_count], command->name, command->usage);
    if (count < command->operand_count - command->optional_operands)
        return misuse("a file is missing; usage: lumat %s %s", command->name, command->usage);
    for (const Row *row = all->rows; row < all->rows + all->count; row++)
        if (row->option->is_required && !given(args, row->option->name))
            return misuse("-%s%s is missing; usage: lumat %s %s",
                          row->option->letter ? (char[]){row->option->letter, '\0'} : "-",
                          row->option->letter ? "" : row->option->name, command->name,
                          command->usage);
    for (int k = 0; command->operand_option && k < count; k++)
        args->said[args->count++] = (Said){command->operand_option, args->operands[k]};
    return EXIT_OK;
}

static int code_of(const Rows *all, size_t k) {
    return all->rows[k].option->letter ? all->rows[k].option->letter : FIRST_CODE + (int)k;
}

Exit parse_arguments(int argc, char **argv, Arguments *args) {
    const Command *command = args->command;
    const Rows all = rows_of(command);
    struct option names[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t k = 0; k < all.count; k++)
        names[k + 1] = (struct option){all.rows[k].option->name, all.rows[k].option->kind != NULL,
                                       NULL, code_of(&all, k)};
    for (int code; (code = getopt_long(argc, argv, ":ho:D:q", names, NULL)) != -1;) {
        if (code == 'h') {
            print_help(command, &all);
            return EXIT_OK;
        }
        if (code == ':')
            return misuse("%s needs a value", argv[optind - 1]);
        size_t k = 0;
        while (k < all.count && code_of(&all, k) != code)
            k++;
        const int letter = code == '?' ? optopt : code;
        if (k == all.count)
            return misuse("%s does not take %s; see lumat %s --help", command->name,
                          letter > 0 && letter < FIRST_CODE ? (char[]){'-', (char)letter, '\0'}
                                                            : argv[optind - 1],
                          command->name);
        if (take_value(all.rows[k].option, optarg, args) != EXIT_OK)
            return EXIT_USAGE;
    }
    args->operands = argv + optind;
    return take_operands(&all, argc - optind, args);
}

static const Fact *fact_named(const Command *command, const char *word) {
    for (const Fact *fact = command->facts; fact && fact->word; fact++)
        if (strcmp(fact->word, word) == 0)
            return fact;
    return NULL;
}

/* What a lighting file says can meet a need, but an option simply overrides it. */
static bool holds(const Arguments *args, char *term, bool is_need) {
    const Fact *fact = fact_named(args->command, term);
    char *sign = strchr(term, '=');
    if (fact)
        return fact->holds(args);
    if (sign) {
        *sign = ' ';
        char name[TERM_BYTES];
        snprintf(name, sizeof name, "%.*s", (int)(sign - term), term);
        return says(args, name, sign + 1);
    }
    for (size_t k = 0; k < args->count; k++)
        if (strcmp(args->said[k].name, term) == 0 && (is_need || args->said[k].text))
            return true;
    return false;
}

/* Whether any of the terms holds. It also lists those that the command can say, for a message. */
static bool any_holds(const Arguments *args, char *terms, char list[LIST_BYTES]) {
    *list = '\0';
    for (char *term; (term = strsep(&terms, "|"));) {
        const Fact *fact = fact_named(args->command, term);
        const bool can_be_said = fact || strchr(term, '=') || find_option(args->command, term);
        if (holds(args, term, true))
            return true;
        const size_t length = strlen(list);
        if (can_be_said)
            snprintf(list + length, LIST_BYTES - length, "%s%s%s", length ? " or " : "",
                     fact ? "" : "--", fact ? fact->description : term);
    }
    return false;
}

static Exit check_rules(const Arguments *args, const char *name, const Option *rules) {
    char copy[TERM_BYTES], list[LIST_BYTES], *rest = copy;
    snprintf(copy, sizeof copy, "%s", rules->needs ? rules->needs : "");
    for (char *need; *copy && (need = strsep(&rest, " "));)
        if (!any_holds(args, need, list))
            return misuse("--%s needs %s", name, list);
    snprintf(rest = copy, sizeof copy, "%s", rules->excludes ? rules->excludes : "");
    for (char *term; *copy && (term = strsep(&rest, " "));) {
        const Fact *fact = fact_named(args->command, term);
        if (holds(args, term, false))
            return misuse("--%s cannot go with %s%s", name, fact ? "" : "--",
                          fact ? fact->description : term);
    }
    return EXIT_OK;
}

Exit check_together(const Arguments *args) {
    const Rows all = rows_of(args->command);
    for (const Row *row = all.rows; row < all.rows + all.count; row++) {
        const char *name = row->option->name;
        if (given(args, name) && ((row->group && check_rules(args, name, row->group)) ||
                                  check_rules(args, name, row->option)))
            return EXIT_USAGE;
    }
    return EXIT_OK;
}

void warn_of_repeats(const Arguments *args) {
    const Rows all = rows_of(args->command);
    for (const Row *row = all.rows; row < all.rows + all.count; row++)
        if (row->option->kind && !row->option->repeats &&
            texts_of(args, row->option->name).count > 1)
            warning("--%s is given more than once, and only the last counts", row->option->name);
}
