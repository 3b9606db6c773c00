/* The kinds of value that an option can take, and reading them. */
#include "app/command.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* It has no numbers unless all of the text is as many as the kind may have. */
Numbers numbers_in(const ValueKind *kind, const char *text) {
    Numbers numbers = {0};
    while (text && numbers.count < MOST_NUMBERS) {
        char *end;
        const double number = kind->is_whole ? (double)strtoll(text, &end, 10) : strtod(text, &end);
        if (end == text ||
            !(number >= kind->least && number <= (kind->is_whole ? UINT32_MAX : 1e30)))
            break;
        numbers.at[numbers.count++] = number;
        if (*end == '\0' && kind->counts >> numbers.count & 1)
            return numbers;
        text = *end && kind->separators && strchr(kind->separators, *end) ? end + 1 : NULL;
    }
    return (Numbers){0};
}

static bool is_choice(const char *choices, const char *text) {
    const size_t length = strlen(text);
    for (const char *choice = choices; choice;
         choice = strchr(choice, '|') ? strchr(choice, '|') + 1 : NULL)
        if (strcspn(choice, "|") == length && strncmp(choice, text, length) == 0)
            return true;
    return false;
}

bool is_valid(const Option *option, const char *text) {
    const ValueKind *kind = option->kind;
    if (kind == &CHOICE)
        return is_choice(option->choices ? option->choices() : option->value, text);
    const Numbers numbers = numbers_in(kind, text);
    return (kind->counts ? numbers.count > 0 : *text != '\0') &&
           (!kind->accepts || kind->accepts(text, &numbers)) &&
           (option->most == 0 || numbers.at[0] <= option->most);
}

#define RULE(name, condition)                                                                      \
    static bool name(const char *text, const Numbers *n) {                                         \
        return (void)text, (void)n, (condition);                                                   \
    }

RULE(is_definition, *text != '=' && strchr(text, '='))
RULE(is_below_one, n->at[0] < 1)
RULE(is_depth, n->at[0] != 0 && n->at[0] <= INT32_MAX)
RULE(has_area, n->at[2] > 0 && n->at[3] > 0)
RULE(is_range, n->at[0] <= n->at[1] && n->at[1] <= INT32_MAX && strcspn(text, "-") <= 16)
RULE(is_lamp, n->at[6] >= 0 && n->at[6] <= 180)

#define OF(count) (1U << (count))
#define ANY (-1e30)

const ValueKind TEXT = {"a name"};
const ValueKind CHOICE = {NULL};
const ValueKind DEFINITION = {"NAME=VALUE", .accepts = is_definition};
const ValueKind NUMBER = {"a number", OF(1), .least = ANY};
const ValueKind POSITIVE = {"a number above 0", OF(1), .least = DBL_MIN};
const ValueKind AMOUNT = {"a number, from 0", OF(1)};
const ValueKind FRACTION = {"a fraction from 0 to 1", OF(1), .accepts = is_below_one};
const ValueKind COUNT = {"a whole number above 0", OF(1), .least = 1, .is_whole = true};
const ValueKind INDEX = {"a whole number", OF(1), .is_whole = true};
const ValueKind DEPTH = {"a whole number above 0, or -1", OF(1), NULL, -1, true, is_depth};
const ValueKind SIZE = {"a size such as 512x512", OF(2), "xX", 1, true};
const ValueKind RECTANGLE = {
    "X,Y,W,H in pixels, such as 40,60,32,24", OF(4), ",", 0, true, has_area};
const ValueKind RANGE = {"a range such as 1001-1100", OF(2), "-", 0, true, is_range};
const ValueKind TRIPLE = {"three numbers such as 0,1.5,-2", OF(3), ",", ANY};
const ValueKind CIRCLE = {"a centre and a radius, such as 320,240,200", OF(3), ",", ANY};
const ValueKind VIEWPOINT = {"three numbers such as 0,1.5,-2, and any turn in degrees",
                             OF(3) | OF(4), ",", ANY};
const ValueKind LAMP = {"X,Y,Z[,R,G,B[,DEGREES]] with DEGREES from 0 to 180", OF(3) | OF(6) | OF(7),
                        ",", ANY, .accepts = is_lamp};
const ValueKind GROUND = {"a height, and any albedo: Y[,R,G,B]", OF(1) | OF(4), ",", ANY};

Texts texts_of(const Arguments *args, const char *name) {
    Texts texts = {0};
    for (const Said *said = args->said; said < args->said + args->count; said++)
        if (said->text && strcmp(said->name, name) == 0) {
            texts.count -= texts.count == MOST_TEXTS;
            texts.items[texts.count++] = said->text;
        }
    return texts;
}

bool given(const Arguments *args, const char *name) { return texts_of(args, name).count > 0; }

const char *text_of(const Arguments *args, const char *name) {
    const Texts texts = texts_of(args, name);
    const Option *option = find_option(args->command, name);
    return texts.count > 0 ? texts.items[texts.count - 1] : option ? option->fallback : NULL;
}

bool says(const Arguments *args, const char *name, const char *value) {
    const char *text = text_of(args, name);
    return text && strcmp(text, value) == 0;
}

Numbers numbers_of(const Arguments *args, const char *name) {
    const char *text = text_of(args, name);
    return text ? numbers_in(find_option(args->command, name)->kind, text) : (Numbers){0};
}

double number_of(const Arguments *args, const char *name) { return numbers_of(args, name).at[0]; }

uint32_t count_of(const Arguments *args, const char *name) {
    return (uint32_t)number_of(args, name);
}

lumat_size size_of(const Arguments *args, const char *name) {
    const Numbers n = numbers_of(args, name);
    return (lumat_size){(uint32_t)n.at[0], (uint32_t)n.at[1]};
}

lumat_rect rect_of(const Arguments *args, const char *name) {
    const Numbers n = numbers_of(args, name);
    return (lumat_rect){(uint32_t)n.at[0], (uint32_t)n.at[1], (uint32_t)n.at[2], (uint32_t)n.at[3]};
}
