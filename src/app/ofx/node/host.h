/* The host's suites, which every instance shares. */
#pragma once

#include "app/ofx/ofx.h"

#include <stdbool.h>

typedef struct {
    OfxHost *host;
    const OfxPropertySuite *properties;
    const OfxEffectSuite *effects;
    const OfxParameterSuite *parameters;
    const OfxMessageSuite *messages;
    bool has_node_messages;
} Suites;

extern Suites suites;

/* False if the host lacks one that is needed. */
bool fetch_suites(void);

/* These give 0 or "" for a property that an older host lacks. */
int int_of(OfxProperties *properties, const char *name);
double double_of(OfxProperties *properties, const char *name);
const char *string_of(OfxProperties *properties, const char *name);
OfxProperties *properties_of(OfxEffect *effect);

static inline bool host_says(const char *name) {
    return int_of(suites.host->properties, name) != 0;
}

static inline void set_int(OfxProperties *properties, const char *name, int value) {
    suites.properties->set_int(properties, name, 0, value);
}

static inline void set_string(OfxProperties *properties, const char *name, const char *value) {
    suites.properties->set_string(properties, name, 0, value);
}

/* Shows an error or a warning on the node, or with "" clears it. An older host posts or logs it. */
void show_note(OfxEffect *effect, bool is_error, const char *text);
