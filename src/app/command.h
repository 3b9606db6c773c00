/* A command of the program, its table of options, and what a command line says for them.
 *
 * The table is all that declares an option. Parsing, help, completion and the checks of what goes
 * together come from it, and the command asks for a value by its name. */
#pragma once

#include "app/handles.h"

enum { MOST_TEXTS = 256, MOST_NUMBERS = 7 };

typedef enum { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 } Exit;

typedef struct {
    size_t count;
    double at[MOST_NUMBERS];
} Numbers;

typedef struct {
    const char *description; /* NULL if the value is one of the option's choices. */
    unsigned counts;         /* Bit k is set if it may be k numbers. With none, it is text. */
    const char *separators;
    double least;
    bool is_whole;
    bool (*accepts)(const char *text, const Numbers *numbers); /* Any further rule. */
} ValueKind;

extern const ValueKind TEXT, CHOICE, DEFINITION, NUMBER, POSITIVE, AMOUNT, FRACTION, COUNT, INDEX,
    DEPTH, SIZE, RECTANGLE, RANGE, TRIPLE, CIRCLE, VIEWPOINT, LAMP, GROUND;

/* A table ends with a row of zeros. Of two rows with one name, the first counts. */
typedef struct Option {
    const char *name;
    const ValueKind *kind; /* NULL for a flag. */
    const char *value;     /* As the help shows it. Choices have | between them. */
    const char *help;
    const char *fallback; /* The default, as it would be typed. */
    double most;          /* Of a number. 0 is no limit. */

    /* Terms with blanks between them. A term is an option, `option=value` or a Fact's word. All of
     * `needs` must hold, and a need may be several terms with | between them, of which one will do.
     */
    const char *needs, *excludes;

    char letter;
    bool is_required, repeats;
    const char *(*choices)(void); /* In place of `value`, if the library has them. */

    /* A row with no name brings in another table, under `help` as a heading if it has one. Its own
     * needs and exclusions then hold for each of those options. */
    const struct Option *group;
} Option;

typedef struct Arguments Arguments;

/* Something about a command line that no one option says. */
typedef struct {
    const char *word, *description;
    bool (*holds)(const Arguments *args);
} Fact;

typedef struct {
    const char *name, *usage, *summary;
    int operand_count, optional_operands; /* The last few of them may be left out. */
    const Option *options;
    Exit (*run)(lumat_context *ctx, const Arguments *args);

    const Fact *facts;
    const char *operand_option; /* The operands are values of this option too. */
    bool takes_images;          /* It may read some that no option names. */
    bool may_replace_input;     /* Its output may be one of its operands. */
} Command;

typedef struct {
    const char *name;
    const char *text; /* "" for a flag. NULL if only the lighting file says it. */
} Said;

struct Arguments {
    const Command *command;
    char **operands;
    Said *said;
    size_t count;
    lumat_lighting *lighting; /* The file's, changed as the options say. */
};

/* argv[0] is the command's name. `said` must have room for twice argc, and MOST_TEXTS more. For
 * --help it prints that, and leaves the operands NULL. */
Exit parse_arguments(int argc, char **argv, Arguments *args);

/* Fails unless each option has what it needs, and nothing that it excludes. */
Exit check_together(const Arguments *args);
void warn_of_repeats(const Arguments *args);

/* NULL if the command has no such option. */
const Option *find_option(const Command *command, const char *name);
bool is_valid(const Option *option, const char *text);

typedef struct {
    const char *items[MOST_TEXTS];
    size_t count;
} Texts;

/* An option's last value, or else its default, or else NULL or zeros. */
bool given(const Arguments *args, const char *name);
bool says(const Arguments *args, const char *name, const char *value);
const char *text_of(const Arguments *args, const char *name);
double number_of(const Arguments *args, const char *name);
uint32_t count_of(const Arguments *args, const char *name);
Numbers numbers_of(const Arguments *args, const char *name);
lumat_size size_of(const Arguments *args, const char *name);
lumat_rect rect_of(const Arguments *args, const char *name);

/* All the values of one that repeats, and the numbers in one of those. */
Texts texts_of(const Arguments *args, const char *name);
Numbers numbers_in(const ValueKind *kind, const char *text);

static inline const double *any_of(const Numbers *numbers) {
    return numbers->count ? numbers->at : NULL;
}

/* The groups that several commands share. */
extern const Option COMMON_OPTIONS[], TRACING_OPTIONS[], SUBJECT_OPTIONS[], READING_OPTIONS[],
    WRITING_OPTIONS[], PICTURE_OPTIONS[];

#define OUTPUT(value, help)                                                                        \
    { "output", &TEXT, value, help, .letter = 'o', .is_required = true }
#define GROUP(heading, options)                                                                    \
    { .help = (heading), .group = (options) }
