#include "scene/mitsuba/xml.h"

#include "base/limits.h"
#include "base/os/folder.h"

#include <ctype.h>
#include <expat.h>
#include <string.h>

enum { MAX_VALUE_BYTES = 1 << 16 };

static unsigned long current_line(XML_Parser expat) {
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 209
    return (unsigned long)XML_GetCurrentLineNumber64(expat);
#else
    return XML_GetCurrentLineNumber(expat);
#endif
}

/* Each tag that a scene may hold, and its attributes. */
static const struct {
    const char *tags, *attributes;
} GRAMMAR[] = {
    {" scene ", " version id "},
    {" bsdf emitter film integrator medium phase rfilter sampler sensor shape texture volume ",
     " type id name "},
    {" boolean default float integer rgb string ", " name value "},
    {" spectrum ", " name value filename type id "},
    {" point vector ", " name value x y z "},
    {" translate scale ", " value x y z "},
    {" rotate ", " value x y z angle "},
    {" lookat ", " origin target up "},
    {" matrix path ", " value "},
    {" transform ", " name "},
    {" ref ", " id name "},
    {" alias ", " id as "},
    {" include ", " filename "},
};

typedef struct {
    Context *ctx;
    Document *document;
    XML_Parser expat;
    const char *file;
    Element *open, *splice_into; /* An included file's children go to the includer's parent. */
    int depth, include_depth;
    bool failed;
} Parser;

static bool parse_file(Parser *parser, const char *name, Bytes xml);

const char *attribute(const Element *element, const char *name) {
    for (char **pair = element->attributes; pair[0]; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    return NULL;
}

static bool lists(const char *words, const char *word) {
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if (at[-1] == ' ' && at[strlen(word)] == ' ')
            return true;
    return false;
}

static bool check_grammar(Context *ctx, const char *tag, const char **attributes) {
    for (size_t rule = 0; rule < COUNT_OF(GRAMMAR); rule++) {
        if (!lists(GRAMMAR[rule].tags, tag))
            continue;
        for (const char **pair = attributes; pair[0]; pair += 2)
            if (!lists(GRAMMAR[rule].attributes, pair[0]))
                return fail(ctx, LUMAT_ERROR_FORMAT, "<%s> has no attribute \"%s\"", tag, pair[0]);
        return true;
    }
    return fail(ctx, LUMAT_ERROR_UNSUPPORTED, "<%s> is not a supported element", tag);
}

/* The parameter with the longest name that `text` starts with, as Mitsuba chooses. */
static Parameter *parameter_at(const Document *document, const char *text) {
    Parameter *best = NULL;
    for (size_t i = 0; i < document->parameters.count; i++) {
        Parameter *parameter = &document->parameters.items[i];
        const size_t length = strlen(parameter->name);
        if (strncmp(text, parameter->name, length) == 0 && (!best || length > strlen(best->name)))
            best = parameter;
    }
    return best;
}

static int name_length(const char *text) {
    int length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static char *substitute(Context *ctx, Document *document, const char *text) {
    char value[MAX_VALUE_BYTES];
    size_t size = 0;
    while (*text) {
        const char *piece = text++;
        size_t length = 1;
        if (*piece == '$' && name_length(text) > 0) {
            Parameter *parameter = parameter_at(document, text);
            if (!parameter) {
                record_failure(ctx, LUMAT_ERROR_FORMAT,
                               "$%.*s has no value; give it a <default> or define it",
                               name_length(text), text);
                return NULL;
            }
            parameter->used = true;
            text += strlen(parameter->name);
            piece = parameter->value, length = strlen(piece);
        }
        if (size + length >= sizeof value) {
            record_failure(ctx, LUMAT_ERROR_LIMIT, "a value is longer than %d bytes",
                           MAX_VALUE_BYTES);
            return NULL;
        }
        memcpy(value + size, piece, length);
        size += length;
    }
    value[size] = '\0';
    document->value_bytes += size;
    if (document->value_bytes > MAX_XML_BYTES) {
        record_failure(ctx, LUMAT_ERROR_LIMIT, "the scene's values are past the limit of %d MiB",
                       MAX_XML_BYTES >> 20);
        return NULL;
    }
    return copy_text(ctx, value);
}

/* The first value given to a name stands, so the caller's win over <default>. */
static bool define(Context *ctx, Document *document, const char *name, size_t length,
                   const char *value, bool from_caller) {
    for (size_t i = 0; i < document->parameters.count; i++) {
        Parameter *known = &document->parameters.items[i];
        if (strlen(known->name) == length && strncmp(known->name, name, length) == 0) {
            known->used |= !from_caller;
            return true;
        }
    }
    if (document->parameters.count == MAX_XML_PARAMETERS)
        return fail(ctx, LUMAT_ERROR_LIMIT, "the scene is past the limit of %d parameters",
                    MAX_XML_PARAMETERS);
    if (!LIST_PUSH(ctx, &document->parameters, (Parameter){.from_caller = from_caller}))
        return false;
    Parameter *added = &document->parameters.items[document->parameters.count - 1];
    added->name = format_text(ctx, "%.*s", (int)length, name);
    added->value = copy_text(ctx, value);
    return added->name && added->value;
}

char *document_find_file(Context *ctx, const Document *document, const Element *element,
                         const char *name) {
    SCOPED_MEMORY char *relative = copy_text(ctx, name);
    if (!relative)
        return NULL;
    for (char *slash = strchr(relative, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/'; /* Exporters on Windows write backslashes. */

    const size_t folders = document->folders.count;
    for (size_t i = 0; i < folders + 3; i++) {
        const char *beside = i == 0            ? element->file
                             : i == 1          ? document->files.items[0]
                             : i < folders + 2 ? document->folders.items[i - 2]
                                               : "";
        SCOPED_MEMORY char *path = path_beside(ctx, beside, relative);
        if (!path || file_exists(path))
            return TAKE(path);
    }
    return path_beside(ctx, element->file, relative);
}

static Element *new_element(Parser *parser, const char *tag, const char **attributes) {
    Context *ctx = parser->ctx;
    size_t count = 0;
    while (attributes[count])
        count++;
    SCOPED_MEMORY Element *unlisted = allocate(ctx, 1, sizeof(Element));
    if (!unlisted || !LIST_PUSH(ctx, &parser->document->elements, unlisted))
        return NULL;
    Element *element = TAKE(unlisted);
    *element = (Element){.tag = copy_text(ctx, tag),
                         .attributes = allocate(ctx, count + 1, sizeof(char *)),
                         .file = parser->file,
                         .line = current_line(parser->expat),
                         .parent = parser->open};
    if (!element->tag || !element->attributes)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        element->attributes[i] = i % 2 ? substitute(ctx, parser->document, attributes[i])
                                       : copy_text(ctx, attributes[i]);
        if (!element->attributes[i])
            return NULL;
    }
    return element;
}

static const char *required(Context *ctx, const Element *element, const char *name) {
    const char *value = attribute(element, name);
    if (!value)
        record_failure(ctx, LUMAT_ERROR_FORMAT, "<%s> needs the attribute \"%s\"", element->tag,
                       name);
    return value;
}

static bool add_default(Parser *parser, const Element *element) {
    const char *name = required(parser->ctx, element, "name"),
               *value = required(parser->ctx, element, "value");
    return name && value &&
           (!*name || define(parser->ctx, parser->document, name, strlen(name), value, false));
}

static bool add_folder(Parser *parser, const Element *element) {
    Context *ctx = parser->ctx;
    const char *name = required(ctx, element, "value");
    SCOPED_MEMORY char *path = name ? path_beside(ctx, parser->file, name) : NULL;
    SCOPED_MEMORY char *folder = path ? format_text(ctx, "%s/", path) : NULL;
    return folder && LIST_PUSH(ctx, &parser->document->folders, folder) && TAKE(folder);
}

static bool include(Parser *parser, const Element *element, Element *parent) {
    Context *ctx = parser->ctx;
    if (parser->include_depth == MAX_INCLUDE_DEPTH)
        return fail(ctx, LUMAT_ERROR_LIMIT,
                    "includes go more than %d deep; does a file include itself?",
                    MAX_INCLUDE_DEPTH);
    if (parser->document->files.count > MAX_INCLUDES)
        return fail(ctx, LUMAT_ERROR_LIMIT, "the scene is past the limit of %d includes",
                    MAX_INCLUDES);
    const char *name = required(ctx, element, "filename");
    SCOPED_MEMORY char *path =
        name ? document_find_file(ctx, parser->document, element, name) : NULL;
    SCOPED(file_unmap) Bytes xml = {0};
    if (!path || !file_map(ctx, path, &xml))
        return false;
    Parser inner = {.ctx = ctx,
                    .document = parser->document,
                    .splice_into = parent,
                    .depth = parser->depth,
                    .include_depth = parser->include_depth + 1};
    parser->failed = !parse_file(&inner, path, xml); /* That message has its own place. */
    return true;
}

static void adopt(Element *parent, Element *child) {
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
}

static bool open_element(Parser *parser, const char *tag, const char **attributes) {
    Context *ctx = parser->ctx;
    const bool is_scene = strcmp(tag, "scene") == 0, is_top = !parser->open;
    if (is_top && !is_scene && !parser->splice_into &&
        !(parser->document->may_be_bsdf && strcmp(tag, "bsdf") == 0))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "not a Mitsuba scene: it starts with <%s>, not <scene>", tag);
    if (++parser->depth > MAX_XML_DEPTH || parser->document->elements.count == MAX_XML_ELEMENTS)
        return fail(ctx, LUMAT_ERROR_LIMIT,
                    "the scene is past the limit of %d levels or %d elements", MAX_XML_DEPTH,
                    MAX_XML_ELEMENTS);
    Element *element =
        check_grammar(ctx, tag, attributes) ? new_element(parser, tag, attributes) : NULL;
    if (!element)
        return false;

    Element *parent = parser->open;
    if (parser->splice_into && (is_top || (!parent->parent && strcmp(parent->tag, "scene") == 0)))
        parent = parser->splice_into;
    parser->open = element;
    if (!parent)
        parser->document->root = element;
    else if (strcmp(tag, "default") == 0)
        return add_default(parser, element);
    else if (strcmp(tag, "path") == 0)
        return add_folder(parser, element);
    else if (strcmp(tag, "include") == 0)
        return include(parser, element, parent);
    else if (!(is_top && is_scene))
        adopt(parent, element);
    return true;
}

static void on_start(void *user, const char *tag, const char **attributes) {
    Parser *parser = user;
    if (!open_element(parser, tag, attributes)) {
        locate_failure(parser->ctx, "%s:%lu", parser->file, current_line(parser->expat));
        parser->failed = true;
    }
    if (parser->failed)
        XML_StopParser(parser->expat, XML_FALSE);
}

static void on_end(void *user, const char *tag) {
    (void)tag;
    Parser *parser = user;
    if (!parser->failed) {
        parser->open = parser->open->parent;
        parser->depth--;
    }
}

static bool parse_file(Parser *parser, const char *name, Bytes xml) {
    Context *ctx = parser->ctx;
    parser->document->file_bytes += xml.size;
    if (parser->document->file_bytes > MAX_XML_BYTES)
        return fail(ctx, LUMAT_ERROR_LIMIT, "%s: the scene's XML is past the limit of %d MiB", name,
                    MAX_XML_BYTES >> 20);
    SCOPED_MEMORY char *file = copy_text(ctx, name);
    if (!file || !LIST_PUSH(ctx, &parser->document->files, file))
        return false;
    parser->file = TAKE(file);
    parser->expat = XML_ParserCreate(NULL);
    if (!parser->expat)
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    XML_SetUserData(parser->expat, parser);
    XML_SetElementHandler(parser->expat, on_start, on_end);
    const bool ok =
        XML_Parse(parser->expat, (const char *)xml.data, (int)xml.size, XML_TRUE) == XML_STATUS_OK;
    if (!ok && !parser->failed) {
        const enum XML_Error error = XML_GetErrorCode(parser->expat);
        const bool cut = error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN;
        record_failure(ctx, LUMAT_ERROR_FORMAT, "%s:%lu: %s: %s", name, current_line(parser->expat),
                       cut ? "the XML is cut off" : "bad XML", XML_ErrorString(error));
    }
    XML_ParserFree(parser->expat);
    return ok;
}

bool document_parse(Context *ctx, const char *name, Bytes xml, const lumat_scene_opts *opts,
                    Document *document) {
    for (size_t i = opts->define_count; i-- > 0;) { /* The last of a name wins. */
        const char *text = opts->defines[i], *equals = strchr(text, '=');
        if (!equals || equals == text)
            return fail(ctx, LUMAT_ERROR_ARGUMENT, "\"%s\" is not of the form name=value", text);
        if (!define(ctx, document, text, (size_t)(equals - text), equals + 1, true))
            return false;
    }
    return parse_file(&(Parser){.ctx = ctx, .document = document}, name, xml);
}

void document_free(Document *document) {
    for (size_t i = 0; i < document->elements.count; i++) {
        Element *element = document->elements.items[i];
        for (char **text = element->attributes; text && *text; text++)
            free(*text);
        free(element->attributes);
        free(element->tag);
        free(element);
    }
    for (size_t i = 0; i < document->files.count; i++)
        free(document->files.items[i]);
    for (size_t i = 0; i < document->folders.count; i++)
        free(document->folders.items[i]);
    for (size_t i = 0; i < document->parameters.count; i++) {
        free(document->parameters.items[i].name);
        free(document->parameters.items[i].value);
    }
    free(document->elements.items);
    free(document->files.items);
    free(document->folders.items);
    free(document->parameters.items);
}
