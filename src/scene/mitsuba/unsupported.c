/* Reading stops at the first fault. This then finds every plugin of a type that lumat lacks, so
 * that one message names them all. The readers themselves are asked, with an empty plugin of each
 * type. */
#include "scene/mitsuba/elements.h"

enum { PLACES_SHOWN = 3, MOST_KINDS = 256 };

/* What must hold a plugin for it to be read. Other plugins can stand in the scene itself. */
static const struct {
    char *tag, *name, *holder_tag, *holder_type;
} HOLDERS[] = {
    {"film", "", "sensor", "perspective"},         {"rfilter", "", "film", "hdrfilm"},
    {"medium", "interior", "shape", "disk"},       {"phase", "", "medium", "homogeneous"},
    {"volume", "albedo", "medium", "homogeneous"}, {"spectrum", "radiance", "emitter", "constant"},
};

/* The plugins of one tag and type. */
typedef struct {
    const Element *first[PLACES_SHOWN];
    size_t count;
    bool is_supported;
} Kind;

typedef struct {
    const Loader *loader;
    ReadPlugin *read;
    Kind kinds[MOST_KINDS];
    size_t kind_count, unsupported;
} Search;

/* Reads it into a scene that is thrown away, inside whatever must hold it. */
static bool is_supported(const Search *search, char *tag, char *type, Element *child) {
    size_t row = 0;
    while (row < COUNT_OF(HOLDERS) && strcmp(HOLDERS[row].tag, tag) != 0)
        row++;
    char *attributes[] = {"type", type, row < COUNT_OF(HOLDERS) ? "name" : NULL,
                          row < COUNT_OF(HOLDERS) ? HOLDERS[row].name : NULL, NULL};
    Element plugin = {tag, attributes, "", .first_child = child, .last_child = child};
    if (child)
        child->parent = &plugin;
    bool supported = true;
    if (row < COUNT_OF(HOLDERS)) {
        supported =
            is_supported(search, HOLDERS[row].holder_tag, HOLDERS[row].holder_type, &plugin);
    } else {
        Context silent = {0};
        SCOPED(scene_release) Scene *scene = allocate(&silent, 1, sizeof(Scene));
        const Loader *own = search->loader;
        Loader trial = {&silent, scene, own->document, own->ids, own->plugins};
        if (scene)
            scene->name = copy_text(&silent, "");
        if (scene && scene->name)
            search->read(&trial, &plugin);
        supported = !trial.failed_on_type;
    }
    if (child)
        child->parent = NULL;
    return supported;
}

static void note(Search *search, const Element *plugin, char *type) {
    Kind *kind = search->kinds, *end = kind + search->kind_count;
    while (kind < end && !(has_tag(kind->first[0], plugin->tag) && has_type(kind->first[0], type)))
        kind++;
    if (kind == search->kinds + COUNT_OF(search->kinds))
        return;
    if (kind == end) {
        search->kind_count++;
        kind->is_supported = is_supported(search, plugin->tag, type, NULL);
    }
    if (kind->count < PLACES_SHOWN)
        kind->first[kind->count] = plugin;
    kind->count++;
    search->unsupported += !kind->is_supported;
}

/* Only the first sensor is read. */
static void search_in(Search *search, const Element *parent) {
    bool has_sensor = false;
    for (const Element *child = parent->first_child; child; child = child->next) {
        if (has_tag(child, "sensor") && has_sensor)
            continue;
        has_sensor |= has_tag(child, "sensor");
        if (attribute(child, "type"))
            note(search, child, (char *)attribute(child, "type"));
        search_in(search, child);
    }
}

static void print_kind(FILE *text, const Kind *kind, const char *scene_file) {
    fprintf(text, "%s \"%.40s\" (", kind->first[0]->tag, text_of(kind->first[0], "type"));
    for (size_t i = 0; i < min_size(kind->count, PLACES_SHOWN); i++) {
        const Element *plugin = kind->first[i];
        const bool is_included = plugin->file != scene_file;
        fprintf(text, "%s%s%s%lu", i ? ", " : "", is_included ? plugin->file : "line",
                is_included ? ":" : " ", plugin->line);
    }
    if (kind->count > PLACES_SHOWN)
        fprintf(text, " and %zu more", kind->count - PLACES_SHOWN);
    fputc(')', text);
}

void name_unsupported_plugins(const Loader *loader, ReadPlugin *read) {
    Search search = {loader, read};
    search_in(&search, loader->document->root);
    char list[MESSAGE_BYTES] = "";
    FILE *text = search.unsupported > 1 ? fmemopen(list, sizeof list - 1, "w") : NULL;
    if (!text)
        return;
    const char *file = loader->document->files.items[0], *separator = "";
    for (const Kind *kind = search.kinds; kind < search.kinds + search.kind_count; kind++) {
        if (kind->is_supported)
            continue;
        fputs(separator, text);
        separator = ", ";
        if ((size_t)ftell(text) + strlen(file) > MESSAGE_BYTES - 256) {
            fputs("and others", text);
            break;
        }
        print_kind(text, kind, file);
    }
    fclose(text);
    record_failure(loader->ctx, LUMAT_ERROR_UNSUPPORTED, "%s: these plugins are not supported: %s",
                   file, list);
}
