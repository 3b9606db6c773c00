#include "app/methods.h"

#include <stdio.h>
#include <string.h>

lumat_method_info find_method(const char *name) {
    lumat_method_info method = {.struct_size = sizeof method};
    for (uint32_t i = 0; lumat_method_describe(i, &method); i++)
        if (name ? strcmp(name, method.name) == 0 : method.is_default)
            return method;
    return (lumat_method_info){0};
}

static void append(char *list, size_t size, const char *separator, const char *name) {
    const size_t length = strlen(list);
    snprintf(list + length, size - length, "%s%s", length ? separator : "", name);
}

typedef enum { ALL, WITH_THRESHOLD, WITH_SLIDES } Choice;

static const char *list(Choice choice) {
    static char names[256];
    names[0] = '\0';
    const char *last = choice == ALL ? TRACE_METHOD : NULL;
    lumat_method_info method = {.struct_size = sizeof method};
    for (uint32_t i = 0; lumat_method_describe(i, &method); i++) {
        if ((choice == WITH_THRESHOLD && !method.has_threshold) ||
            (choice == WITH_SLIDES && !method.has_slides))
            continue;
        if (last)
            append(names, sizeof names, ", ", last);
        last = method.name;
    }
    if (last)
        append(names, sizeof names, " or ", last);
    return names;
}

const char *list_methods(void) { return list(ALL); }
const char *list_threshold_methods(void) { return list(WITH_THRESHOLD); }
const char *list_slide_methods(void) { return list(WITH_SLIDES); }
