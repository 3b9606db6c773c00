/* The kinds of value that an option can take. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool (*parse)(const char *text, void *field);
    const char *description;
    const char *(*list)(void); /* In place of a description, if the library has the choices. */
    bool accumulates;
} ValueKind;

static inline const char *describe_value(const ValueKind *kind) {
    return kind->list ? kind->list() : kind->description;
}

extern const ValueKind TEXT;            /* const char * */
extern const ValueKind NUMBER;          /* double */
extern const ValueKind POSITIVE_NUMBER; /* double */
extern const ValueKind FRACTION;        /* double, from 0 to 1 */
extern const ValueKind METHOD;          /* const char * */
extern const ValueKind COUNT;           /* uint32_t, from 1 */
extern const ValueKind INDEX;           /* uint32_t, from 0 */
extern const ValueKind DEPTH;           /* int32_t */
extern const ValueKind SIZE;            /* lumat_size */
extern const ValueKind RECTANGLE;       /* lumat_rect */
extern const ValueKind AMOUNT;          /* double, from 0 */
extern const ValueKind POSITION;        /* Position */
extern const ValueKind CIRCLE;          /* Position */
extern const ValueKind DEFINITION;      /* Texts */
extern const ValueKind TEXTS;           /* Texts */
extern const ValueKind POSITIONS;       /* Positions */
extern const ValueKind LAMPS;           /* Lamps */
extern const ValueKind RANGE;           /* Range */
extern const ValueKind LIGHT_SHAPE;     /* const char * */
extern const ValueKind COLOUR_SPACE;    /* const char * */
extern const ValueKind GROUND;          /* Ground */
