#include "base/text/numbering.h"

#include "base/os/folder.h"

#include <string.h>

typedef struct {
    const char *start, *end; /* NULL if there is none. */
    int digits;
} Place;

static Place place_at(const char *text) {
    const int signs = (int)strspn(text, "#");
    if (signs > 0)
        return (Place){text, text + signs, signs};
    if (strncmp(text, "%d", 2) == 0)
        return (Place){text, text + 2, 1};
    if (strncmp(text, "%0", 2) == 0 && text[2] > '0' && text[2] <= '9' && text[3] == 'd')
        return (Place){text, text + 4, text[2] - '0'};
    return (Place){0};
}

static Place last_place(const char *name) {
    Place last = {0};
    for (const char *at = name; *at;) {
        const Place place = place_at(at);
        last = place.start ? place : last;
        at = place.start ? place.end : at + 1;
    }
    const char *slash = last.start ? strchr(last.end, '/') : NULL;
    if (!slash)
        return last;
    FileName folder;
    snprintf(folder.text, sizeof folder.text, "%.*s", (int)(slash - name), name);
    return file_exists(folder.text) ? (Place){0} : last;
}

bool has_number(const char *name) { return last_place(name).start != NULL; }

bool is_sequence(const char *name) { return has_number(name) && !file_exists(name); }

FileName with_number(const char *name, unsigned number) {
    const Place place = last_place(name);
    FileName file;
    if (place.start)
        snprintf(file.text, sizeof file.text, "%.*s%0*u%s", (int)(place.start - name), name,
                 place.digits, number, place.end);
    else
        snprintf(file.text, sizeof file.text, "%s", name);
    return file;
}
