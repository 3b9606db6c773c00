#include "app/values.h"

#include "app/arguments.h"
#include "app/methods.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* These two read from `*text` and step past one of the `followers`, or to the end if that is "". */

static bool step_past(const char **text, const char *end, const char *followers) {
    if (end == *text || (*followers ? !*end || !strchr(followers, *end) : *end != '\0'))
        return false;
    *text = end + (*end != '\0');
    return true;
}

static bool read_whole(const char **text, const char *followers, uint32_t *value) {
    char *end;
    const unsigned long long whole = strtoull(*text, &end, 10);
    *value = (uint32_t)whole;
    return isdigit((unsigned char)**text) && whole <= UINT32_MAX && step_past(text, end, followers);
}

static bool read_number(const char **text, const char *followers, double *value) {
    char *end;
    *value = strtod(*text, &end);
    return fabs(*value) < 1e30 && step_past(text, end, followers);
}

static bool parse_text(const char *text, void *field) {
    *(const char **)field = text;
    return *text != '\0';
}

static bool parse_number(const char *text, void *field) { return read_number(&text, "", field); }

static bool parse_positive(const char *text, void *field) {
    return parse_number(text, field) && *(double *)field > 0;
}

static bool parse_amount(const char *text, void *field) {
    return parse_number(text, field) && *(double *)field >= 0;
}

static bool parse_fraction(const char *text, void *field) {
    return parse_number(text, field) && *(double *)field >= 0 && *(double *)field < 1;
}

static bool parse_method(const char *text, void *field) {
    return (strcmp(text, TRACE_METHOD) == 0 || find_method(text).name) && parse_text(text, field);
}

static bool parse_index(const char *text, void *field) { return read_whole(&text, "", field); }

static bool parse_count(const char *text, void *field) {
    return parse_index(text, field) && *(uint32_t *)field > 0;
}

static bool parse_depth(const char *text, void *field) {
    uint32_t depth = 0;
    const bool unlimited = strcmp(text, "-1") == 0,
               ok = unlimited || (parse_count(text, &depth) && depth <= INT32_MAX);
    *(int32_t *)field = unlimited ? -1 : (int32_t)depth;
    return ok;
}

static bool parse_size(const char *text, void *field) {
    lumat_size *size = field;
    return read_whole(&text, "xX", &size->width) && read_whole(&text, "", &size->height) &&
           size->width > 0 && size->height > 0;
}

static bool parse_rectangle(const char *text, void *field) {
    lumat_rect *rect = field;
    return read_whole(&text, ",", &rect->x) && read_whole(&text, ",", &rect->y) &&
           read_whole(&text, ",", &rect->width) && read_whole(&text, "", &rect->height) &&
           rect->width > 0 && rect->height > 0;
}

static bool parse_position(const char *text, void *field) {
    Position *position = field;
    position->given = true;
    return read_number(&text, ",", &position->at[0]) && read_number(&text, ",", &position->at[1]) &&
           read_number(&text, "", &position->at[2]);
}

/* Returns how many numbers there are between the commas, or 0 if there are more than `most`. */
static size_t read_list(const char *text, double *numbers, size_t most) {
    size_t count = 0;
    for (bool more = true; more; count++) {
        more = strchr(text, ',');
        if (count == most || !read_number(&text, more ? "," : "", &numbers[count]))
            return 0;
    }
    return count;
}

/* X,Y,Z[,DEGREES] */
static bool parse_positions(const char *text, void *field) {
    Positions *positions = field;
    double n[4] = {0};
    if (positions->count == MOST_TEXTS || read_list(text, n, 4) < 3)
        return false;
    positions->turns[positions->count] = n[3];
    positions->items[positions->count++] = (lumat_position){{n[0], n[1], n[2]}};
    return true;
}

/* X,Y,Z[,R,G,B[,DEGREES]] */
static bool parse_lamps(const char *text, void *field) {
    Lamps *lamps = field;
    double n[7] = {0, 0, 0, 1, 1, 1, 0};
    const size_t count = read_list(text, n, 7);
    if (lamps->count == MOST_TEXTS || (count != 3 && count < 6) || n[6] < 0 || n[6] > 180)
        return false;
    lamps->items[lamps->count++] =
        (Lamp){{n[0], n[1], n[2]}, {(float)n[3], (float)n[4], (float)n[5]}, n[6]};
    return true;
}

/* Y[,R,G,B] */
static bool parse_ground(const char *text, void *field) {
    double n[4] = {0, 0.18, 0.18, 0.18};
    const size_t count = read_list(text, n, 4);
    *(Ground *)field = (Ground){true, {n[0], {(float)n[1], (float)n[2], (float)n[3]}}};
    return count == 1 || count == 4;
}

static bool parse_range(const char *text, void *field) {
    Range *range = field;
    range->given = true;
    range->digits = (uint32_t)strcspn(text, "-");
    return read_whole(&text, "-", &range->first) && read_whole(&text, "", &range->last) &&
           range->digits <= 16 && range->first <= range->last && range->last <= INT32_MAX;
}

static bool parse_texts(const char *text, void *field) {
    Texts *texts = field;
    return texts->count < MOST_TEXTS && parse_text(text, &texts->items[texts->count++]);
}

static bool parse_definition(const char *text, void *field) {
    return *text != '=' && strchr(text, '=') && parse_texts(text, field);
}

static bool parse_light_shape(const char *text, void *field) {
    return (strcmp(text, "point") == 0 || strcmp(text, "soft") == 0) && parse_text(text, field);
}

static bool parse_colour_space(const char *text, void *field) {
    return (strcmp(text, "rec709") == 0 || strcmp(text, "acescg") == 0) && parse_text(text, field);
}

const ValueKind TEXT = {parse_text, "a name"};
const ValueKind NUMBER = {parse_number, "a number"};
const ValueKind POSITIVE_NUMBER = {parse_positive, "a number above 0"};
const ValueKind FRACTION = {parse_fraction, "a fraction from 0 to 1"};
const ValueKind METHOD = {parse_method, .list = list_methods};
const ValueKind COUNT = {parse_count, "a whole number above 0"};
const ValueKind INDEX = {parse_index, "a whole number"};
const ValueKind DEPTH = {parse_depth, "a whole number above 0, or -1"};
const ValueKind SIZE = {parse_size, "a size such as 512x512"};
const ValueKind POSITION = {parse_position, "three numbers such as 0,1.5,-2"};
const ValueKind CIRCLE = {parse_position, "a centre and a radius, such as 540,480,420"};
const ValueKind DEFINITION = {parse_definition, "NAME=VALUE, at most 256 times",
                              .accumulates = true};
const ValueKind TEXTS = {parse_texts, "a name, at most 256 times", .accumulates = true};
const ValueKind POSITIONS = {parse_positions,
                             "three numbers such as 0,1.5,-2, and any turn in degrees",
                             .accumulates = true};
const ValueKind LAMPS = {parse_lamps,
                         "X,Y,Z[,R,G,B[,DEGREES]] with DEGREES from 0 to 180, at most 256 times",
                         .accumulates = true};
const ValueKind RANGE = {parse_range, "a range such as 1001-1100"};
const ValueKind LIGHT_SHAPE = {parse_light_shape, "point or soft"};
const ValueKind COLOUR_SPACE = {parse_colour_space, "rec709 or acescg"};
const ValueKind AMOUNT = {parse_amount, "a number, from 0"};
const ValueKind RECTANGLE = {parse_rectangle, "X,Y,W,H in pixels, such as 40,60,32,24"};
const ValueKind GROUND = {parse_ground, "a height, and any albedo: Y[,R,G,B]"};
