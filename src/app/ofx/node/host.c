#include "app/ofx/node/host.h"

Suites suites;

static const void *fetch(const char *name, int version) {
    return suites.host ? suites.host->fetch_suite(suites.host->properties, name, version) : NULL;
}

bool fetch_suites(void) {
    suites.properties = fetch("OfxPropertySuite", 1);
    suites.effects = fetch("OfxImageEffectSuite", 1);
    suites.parameters = fetch("OfxParameterSuite", 1);
    suites.messages = fetch("OfxMessageSuite", 2);
    suites.has_node_messages =
        suites.messages && suites.messages->show_on_node && suites.messages->clear_from_node;
    if (!suites.messages)
        suites.messages = fetch("OfxMessageSuite", 1);
    return suites.properties && suites.effects && suites.parameters && suites.messages;
}

int int_of(OfxProperties *properties, const char *name) {
    int value = 0;
    return suites.properties->get_int(properties, name, 0, &value) == OFX_OK ? value : 0;
}

double double_of(OfxProperties *properties, const char *name) {
    double value = 0;
    return suites.properties->get_double(properties, name, 0, &value) == OFX_OK ? value : 0;
}

const char *string_of(OfxProperties *properties, const char *name) {
    char *value = NULL;
    return suites.properties->get_string(properties, name, 0, &value) == OFX_OK && value ? value
                                                                                         : "";
}

OfxProperties *properties_of(OfxEffect *effect) {
    OfxProperties *properties = NULL;
    suites.effects->properties_of(effect, &properties);
    return properties;
}

void show_note(OfxEffect *effect, bool is_error, const char *text) {
    const char *type = is_error ? "OfxMessageError" : "OfxMessageWarning";
    if (!suites.has_node_messages) {
        if (*text)
            suites.messages->post(effect, is_error ? type : "OfxMessageLog", "lumat", "lumat: %s",
                                  text);
    } else if (*text) {
        suites.messages->show_on_node(effect, type, "lumat", "lumat: %s", text);
    } else {
        suites.messages->clear_from_node(effect);
    }
}
