/* A Mitsuba scene file as a tree, with its includes spliced in and its $names replaced. */
#pragma once

#include "base/memory.h"
#include "base/os/file.h"

#include <lumat/scene.h>

typedef struct Element {
    char *tag;
    char **attributes; /* Name, value, name, value, NULL. */
    const char *file;
    unsigned long line;
    struct Element *parent, *first_child, *last_child, *next;

    /* For whoever builds the scene. */
    bool was_read, in_progress;
    void *built;
    const struct Element *last_ref; /* The latest that was followed to it. */
    uint32_t number;                /* Of what was built, in one of the scene's lists. From 1. */
} Element;

typedef struct {
    char *name, *value;
    bool from_caller, used;
} Parameter;

/* Declare it SCOPED(document_free). */
typedef struct {
    Element *root;
    LIST(Element *) elements;
    LIST(char *) files;   /* The scene's own comes first. */
    LIST(char *) folders; /* From <path>, each ending in a slash. */
    LIST(Parameter) parameters;
    size_t file_bytes, value_bytes;
    bool may_be_bsdf; /* Set by the caller: the root may be a <bsdf>. */
} Document;

bool document_parse(Context *ctx, const char *name, Bytes xml, const lumat_scene_opts *opts,
                    Document *document);
void document_free(Document *document);

/* NULL if the element lacks it. */
const char *attribute(const Element *element, const char *name);

/* Looks for a file beside the XML that names it, beside the scene, in each <path>, and in the
 * working folder. If it is nowhere, gives the first of these. For free(). */
char *document_find_file(Context *ctx, const Document *document, const Element *element,
                         const char *name);
