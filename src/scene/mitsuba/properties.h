/* Reads the properties of a scene's plugins, and names any that nobody read.
 *
 * The first failure sticks: later calls give harmless values, so a plugin's reader is a plain list
 * of its properties, and the loader is checked once at the end. */
#pragma once

#include "scene/mitsuba/xml.h"
#include "scene/opening.h"

typedef struct Loader {
    Context *ctx;
    Scene *scene;
    Document *document;
    struct json_t *ids; /* Each id's place in document->elements. */
    const Plugins *plugins;
    Opening *opening;    /* NULL unless it reads a whole scene. */
    const Pbr *replaced; /* The mesh's material that it reads another for, or NULL. */
    int nesting;         /* Of plugins that are being read, through refs too. */
    bool failed;
    bool failed_on_type; /* In reject_type(). */
} Loader;

/* Fails with "FILE:LINE: ...", unless the loader has failed already. */
void reject(Loader *loader, const Element *element, lumat_status status, const char *format, ...)
    PRINTF_LIKE(4);

/* Makes the context's failure the loader's, at this element, unless `ok`. Returns `ok`. */
bool succeeded(Loader *loader, const Element *element, bool ok);

/* An attribute, or "". */
const char *text_of(const Element *element, const char *name);

bool has_tag(const Element *element, const char *tag);
bool has_type(const Element *plugin, const char *type);

/* The types that a search through a table has passed, for reject_type(). */
typedef struct {
    char text[512];
} TypeNames;

/* Whether the plugin has one of a row's types. The second may be NULL. */
bool has_any_type(const Element *plugin, const char *const types[2], TypeNames *passed);
void reject_type(Loader *loader, const Element *plugin, const char *supported);

/* For sensors and emitters. */
void refuse_medium(Loader *loader, const Element *plugin);

/* Fails on the first property or nested plugin that was not read. */
void finish_plugin(Loader *loader, const Element *plugin);

/* Bracket the reading of a plugin that refs can reach. False if it would never end. */
bool enter_plugin(Loader *loader, Element *plugin);
void leave_plugin(Loader *loader, Element *plugin);

bool index_ids(Loader *loader);

/* The property of this name, or what it refers to. NULL if it is absent. */
Element *find_property(Loader *loader, const Element *plugin, const char *name);

/* The next unread plugin with this tag inside `plugin`, or behind a ref there. */
Element *next_nested(Loader *loader, const Element *plugin, const char *tag);

/* The numbers in an attribute. Returns how many, which is 0 after a failure. */
int numbers_in(Loader *loader, const Element *element, const char *name, double *numbers,
               int capacity);

/* Three numbers, or one that stands for all three. */
Point triple_in(Loader *loader, const Element *element, const char *name);

double get_number(Loader *loader, const Element *plugin, const char *name, double fallback);

/* A number from `low` to `high`. The fallback need not be. */
double get_bounded(Loader *loader, const Element *plugin, const char *name, double fallback,
                   double low, double high);
int get_integer(Loader *loader, const Element *plugin, const char *name, int fallback, int low,
                int high);
bool get_boolean(Loader *loader, const Element *plugin, const char *name, bool fallback);
const char *get_string(Loader *loader, const Element *plugin, const char *name,
                       const char *fallback);

/* The index of a string in `choices`, which ends in NULL. The first is the default. */
int get_choice(Loader *loader, const Element *plugin, const char *name, const char *const *choices);
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

Point get_point(Loader *loader, const Element *plugin, const char *name, Point fallback);
Transform get_transform(Loader *loader, const Element *plugin, const char *name);

/* From <rgb>, <spectrum> or <float>. These are in xml_colour.c. */
bool is_spectrum_plugin(const Element *plugin);
Rgb colour_in(Loader *loader, const Element *property);
Rgb get_colour(Loader *loader, const Element *plugin, const char *name, Rgb fallback);

/* The path in "filename", for free(). Read it last: it finishes the plugin, so that a misspelt
 * name is reported before a missing file. NULL after a failure. */
char *finish_with_file(Loader *loader, const Element *plugin);
