#include "base/text/lookup.h"

#include "base/os/folder.h"

#include <jansson.h>
#include <limits.h>
#include <string.h>

void finder_free(Finder *finder) { json_decref(finder->folders); }

static void fold_case(const char *name, char folded[NAME_MAX + 1]) {
    snprintf(folded, NAME_MAX + 1, "%s", name);
    for (char *c = folded; *c; c++)
        *c = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
}

/* For each name in lower case, a list of the folder's spellings of it. */
static const json_t *listing_of(Finder *finder, const char *path) {
    json_t *listing = json_object_get(finder->folders, path);
    SCOPED(names_free) Names names = {0};
    if (listing || !folder_list(&(Context){0}, path, NULL, &names))
        return listing;
    listing = json_object();
    for (size_t i = 0; i < names.count; i++) {
        char folded[NAME_MAX + 1];
        fold_case(names.items[i], folded);
        if (!json_object_get(listing, folded))
            json_object_set_new_nocheck(listing, folded, json_array());
        json_array_append_new(json_object_get(listing, folded),
                              json_string_nocheck(names.items[i]));
    }
    finder->folders = finder->folders ? finder->folders : json_object();
    return json_object_set_new_nocheck(finder->folders, path, listing) == 0 ? listing : NULL;
}

/* Respells the last part of `path` as its folder has it. Returns how many files match. */
static int match_case(Finder *finder, char *path) {
    if (file_exists(path))
        return 1;
    char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, folded[NAME_MAX + 1];
    const char first = *name;
    fold_case(name, folded);
    *name = '\0';
    const json_t *spellings = json_object_get(listing_of(finder, slash ? path : "."), folded);
    *name = first;
    const char *spelling = json_string_value(json_array_get(spellings, 0));
    if (!spelling || strlen(spelling) != strlen(name))
        return 0;
    memcpy(name, spelling, strlen(name) + 1);
    return (int)json_array_size(spellings);
}

/* Sets `*path` if there is such a file. */
static bool try_name(Context *ctx, Finder *finder, const char *referrer, const char *prefix,
                     const char *name, char **path) {
    SCOPED_MEMORY char *relative = format_text(ctx, "%s%s", prefix, name);
    SCOPED_MEMORY char *candidate = relative ? path_beside(ctx, referrer, relative) : NULL;
    if (!candidate)
        return false;
    const int matches = match_case(finder, candidate);
    if (matches == 1)
        *path = TAKE(candidate);
    return matches <= 1 ||
           fail(ctx, LUMAT_ERROR_FILE, "%d files differ from \"%s\" in case alone", matches, name);
}

char *find_named_file(Context *ctx, Finder *finder, const char *referrer, const char *name) {
    SCOPED_MEMORY char *slashed = copy_text(ctx, name);
    if (!slashed)
        return NULL;
    for (char *c = strchr(slashed, '\\'); c; c = strchr(c, '\\'))
        *c = '/';

    char *path = NULL;
    const char *last_folder = NULL;
    for (const char *rest = slashed; rest && !path;) {
        if (!try_name(ctx, finder, referrer, "", rest, &path))
            return NULL;
        const char *slash = strchr(rest, '/');
        last_folder = slash ? rest : last_folder;
        rest = slash ? slash + 1 : NULL;
    }
    /* RTIBuilder keeps its list and its photographs in neighbouring folders. */
    if (!path && last_folder && !try_name(ctx, finder, referrer, "../", last_folder, &path))
        return NULL;
    if (!path)
        record_failure(ctx, LUMAT_ERROR_FILE, "cannot find \"%s\"", name);
    return path;
}

/* It ends in a slash. */
static char *whole_folder(Context *ctx, const char *path) {
    SCOPED_MEMORY char *whole = whole_path(ctx, path);
    return whole ? format_text(ctx, "%s%s", whole, whole[1] ? "/" : "") : NULL;
}

char *way_to_folder(Context *ctx, const char *referrer, const char *folder) {
    SCOPED_MEMORY char *beside = path_beside(ctx, referrer, ".");
    SCOPED_MEMORY char *from = beside ? whole_folder(ctx, beside) : NULL;
    SCOPED_MEMORY char *to = from ? whole_folder(ctx, folder) : NULL;
    if (!to)
        return NULL;
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    char *way = copy_text(ctx, to + shared);
    for (const char *c = strchr(from + shared, '/'); way && c; c = strchr(c + 1, '/')) {
        SCOPED_MEMORY char *shorter = way;
        way = format_text(ctx, "../%s", shorter);
    }
    return way;
}

/* The folders of a sequence's name may have a place for its number too, and so not exist. */
char *way_to_file(Context *ctx, const char *referrer, const char *path) {
    SCOPED_MEMORY char *folder = copy_text(ctx, path);
    if (!folder)
        return NULL;
    size_t length = 0;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        const int end = (int)(slash + 1 - path);
        snprintf(folder, (size_t)end + 1, "%s", path);
        length = is_folder(folder) ? (size_t)end : length;
    }
    folder[length] = '\0';
    const char *known = length > 0 ? folder : ".";
    SCOPED_MEMORY char *way =
        referrer ? way_to_folder(ctx, referrer, known) : whole_folder(ctx, known);
    return way ? format_text(ctx, "%s%s", way, path + length) : NULL;
}
