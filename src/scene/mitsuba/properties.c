#include "scene/mitsuba/properties.h"

#include "base/limits.h"
#include "base/text/number.h"

#include <jansson.h>

void reject(Loader *loader, const Element *element, lumat_status status, const char *format, ...) {
    if (loader->failed)
        return;
    FORMAT_LINE(cause, format);
    record_failure(loader->ctx, status, "%s:%lu: %s", element->file, element->line, cause);
    loader->failed = true;
}

bool succeeded(Loader *loader, const Element *element, bool ok) {
    if (!ok)
        reject(loader, element, loader->ctx->status, "%s", loader->ctx->message);
    return ok;
}

const char *text_of(const Element *element, const char *name) {
    const char *text = attribute(element, name);
    return text ? text : "";
}

bool has_tag(const Element *element, const char *tag) { return strcmp(element->tag, tag) == 0; }
bool has_type(const Element *plugin, const char *type) {
    return strcmp(text_of(plugin, "type"), type) == 0;
}

bool has_any_type(const Element *plugin, const char *const types[2], TypeNames *passed) {
    for (size_t i = 0; i < 2 && types[i]; i++) {
        if (has_type(plugin, types[i]))
            return true;
        const size_t used = strlen(passed->text);
        snprintf(passed->text + used, sizeof passed->text - used, "%s%s", used ? ", " : "",
                 types[i]);
    }
    return false;
}

void reject_type(Loader *loader, const Element *plugin, const char *supported) {
    loader->failed_on_type |= !loader->failed;
    reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
           "the %s type \"%s\" is not supported; lumat has %s", plugin->tag,
           text_of(plugin, "type"), supported);
}

void refuse_medium(Loader *loader, const Element *plugin) {
    if (next_nested(loader, plugin, "medium"))
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "a medium round this %s is not supported; lumat has media only inside shapes",
               plugin->tag);
}

void finish_plugin(Loader *loader, const Element *plugin) {
    for (const Element *child = plugin->first_child; child && !loader->failed;
         child = child->next) {
        if (child->was_read)
            continue;
        const char *name = attribute(child, "name"), *type = text_of(plugin, "type");
        if (!name)
            reject(loader, child, LUMAT_ERROR_FORMAT, "this <%s> has no place in the %s %s",
                   child->tag, type, plugin->tag);
        for (const Element *earlier = plugin->first_child; name && earlier != child;
             earlier = earlier->next)
            if (strcmp(text_of(earlier, "name"), name) == 0)
                reject(loader, child, LUMAT_ERROR_FORMAT, "\"%s\" is given twice", name);
        reject(loader, child, LUMAT_ERROR_FORMAT, "\"%s\" is not a supported property of the %s %s",
               text_of(child, "name"), type, plugin->tag);
    }
}

bool enter_plugin(Loader *loader, Element *plugin) {
    if (plugin->in_progress)
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "this %s refers to itself", plugin->tag);
    if (loader->nesting == MAX_XML_DEPTH)
        reject(loader, plugin, LUMAT_ERROR_LIMIT, "plugins nest more than %d deep", MAX_XML_DEPTH);
    if (loader->failed)
        return false;
    loader->nesting++;
    plugin->in_progress = true;
    return true;
}

void leave_plugin(Loader *loader, Element *plugin) {
    finish_plugin(loader, plugin);
    loader->nesting--;
    plugin->in_progress = false;
}

static json_t *id_entry(Loader *loader, const Element *user) {
    json_t *entry = json_object_get(loader->ids, text_of(user, "id"));
    if (!entry)
        reject(loader, user, LUMAT_ERROR_FORMAT, "nothing has the id \"%s\"", text_of(user, "id"));
    return entry;
}

bool index_ids(Loader *loader) {
    for (size_t i = 0; i < loader->document->elements.count && !loader->failed; i++) {
        Element *element = loader->document->elements.items[i];
        const bool is_alias = has_tag(element, "alias");
        const char *id = attribute(element, is_alias ? "as" : "id");
        if (!id || has_tag(element, "ref"))
            continue;
        element->was_read = is_alias;
        if (json_object_get(loader->ids, id))
            reject(loader, element, LUMAT_ERROR_FORMAT, "the id \"%s\" is taken", id);
        json_t *place =
            is_alias ? json_incref(id_entry(loader, element)) : json_integer((json_int_t)i);
        if (json_object_set_new_nocheck(loader->ids, id, place) != 0)
            reject(loader, element, LUMAT_ERROR_MEMORY, "out of memory");
    }
    return !loader->failed;
}

static Element *resolved(Loader *loader, Element *element) {
    element->last_ref = NULL;
    if (!has_tag(element, "ref"))
        return element;
    const json_t *entry = id_entry(loader, element);
    Element *target = entry ? loader->document->elements.items[json_integer_value(entry)] : NULL;
    if (target)
        target->last_ref = element;
    return target;
}

Element *find_property(Loader *loader, const Element *plugin, const char *name) {
    for (Element *child = plugin->first_child; child; child = child->next)
        if (strcmp(text_of(child, "name"), name) == 0) {
            child->was_read = true;
            return resolved(loader, child);
        }
    return NULL;
}

Element *next_nested(Loader *loader, const Element *plugin, const char *tag) {
    for (Element *child = plugin->first_child; child; child = child->next) {
        Element *target = child->was_read ? NULL : resolved(loader, child);
        if (target && has_tag(target, tag)) {
            child->was_read = true;
            return target;
        }
    }
    return NULL;
}

int numbers_in(Loader *loader, const Element *element, const char *name, double *numbers,
               int capacity) {
    const char *text = attribute(element, name);
    const int count = text ? parse_numbers(text, numbers, capacity) : 0;
    if (!text)
        reject(loader, element, LUMAT_ERROR_FORMAT, "<%s> needs the attribute \"%s\"", element->tag,
               name);
    else if (count < 1 && capacity == 1)
        reject(loader, element, LUMAT_ERROR_FORMAT, "\"%s\" is not a number", text);
    else if (count < 1)
        reject(loader, element, LUMAT_ERROR_FORMAT, "\"%s\" is not a list of up to %d numbers",
               text, capacity);
    return count < 0 ? 0 : count;
}

/* The property, if it is there and has one of the two tags. */
static const Element *typed_property(Loader *loader, const Element *plugin, const char *name,
                                     const char *tag, const char *other_tag) {
    const Element *property = find_property(loader, plugin, name);
    if (!property || has_tag(property, tag) || has_tag(property, other_tag))
        return property;
    reject(loader, property, LUMAT_ERROR_FORMAT, "\"%s\" must be a <%s>, not a <%s>", name, tag,
           property->tag);
    return NULL;
}

double get_bounded(Loader *loader, const Element *plugin, const char *name, double fallback,
                   double low, double high) {
    const Element *property = typed_property(loader, plugin, name, "float", "integer");
    double value;
    if (!property || !numbers_in(loader, property, "value", &value, 1))
        return fallback;
    if (value >= low && value <= high)
        return value;
    reject(loader, property, LUMAT_ERROR_FORMAT, "\"%s\" is %s, but must be from %g to %g", name,
           text_of(property, "value"), low, high);
    return fallback;
}

double get_number(Loader *loader, const Element *plugin, const char *name, double fallback) {
    return get_bounded(loader, plugin, name, fallback, -1e30, 1e30);
}

int get_integer(Loader *loader, const Element *plugin, const char *name, int fallback, int low,
                int high) {
    const double value = get_bounded(loader, plugin, name, fallback, low, high);
    if (value != floor(value))
        reject(loader, find_property(loader, plugin, name), LUMAT_ERROR_FORMAT,
               "\"%s\" must be a whole number", name);
    return (int)value;
}

bool get_boolean(Loader *loader, const Element *plugin, const char *name, bool fallback) {
    const Element *property = typed_property(loader, plugin, name, "boolean", "");
    if (!property)
        return fallback;
    const char *text = text_of(property, "value");
    if (strcasecmp(text, "true") != 0 && strcasecmp(text, "false") != 0)
        reject(loader, property, LUMAT_ERROR_FORMAT, "\"%s\" must be true or false, not \"%s\"",
               name, text);
    return strcasecmp(text, "true") == 0;
}

const char *get_string(Loader *loader, const Element *plugin, const char *name,
                       const char *fallback) {
    const Element *property = typed_property(loader, plugin, name, "string", "");
    return property ? text_of(property, "value") : fallback;
}

int get_choice(Loader *loader, const Element *plugin, const char *name,
               const char *const *choices) {
    const char *text = get_string(loader, plugin, name, choices[0]);
    char known[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0)
            return i;
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "",
                 choices[i]);
    }
    reject(loader, find_property(loader, plugin, name), LUMAT_ERROR_UNSUPPORTED,
           "\"%s\" is \"%s\", but must be one of %s", name, text, known);
    return 0;
}

Point triple_in(Loader *loader, const Element *element, const char *name) {
    Point p = {{0}};
    const int count = numbers_in(loader, element, name, p.at, 3);
    if (count == 2)
        reject(loader, element, LUMAT_ERROR_FORMAT, "\"%s\" must be one number or three",
               text_of(element, name));
    return count == 1 ? (Point){{p.at[X], p.at[X], p.at[X]}} : p;
}

/* From value="x, y, z", or from those of x, y and z that are given. */
static Point coordinates_in(Loader *loader, const Element *element, double fallback) {
    Point p = {{fallback, fallback, fallback}};
    for (int axis = 0; axis < 3; axis++) {
        const char name[] = {"xyz"[axis], '\0'};
        if (attribute(element, name) && attribute(element, "value"))
            reject(loader, element, LUMAT_ERROR_FORMAT, "<%s> has both \"value\" and \"%s\"",
                   element->tag, name);
        else if (attribute(element, name))
            numbers_in(loader, element, name, &p.at[axis], 1);
    }
    return attribute(element, "value") ? triple_in(loader, element, "value") : p;
}

Point get_point(Loader *loader, const Element *plugin, const char *name, Point fallback) {
    const Element *property = typed_property(loader, plugin, name, "point", "vector");
    return property ? coordinates_in(loader, property, 0) : fallback;
}

static Transform matrix_in(Loader *loader, const Element *step) {
    double m[16] = {0};
    const int count = numbers_in(loader, step, "value", m, 16), side = count == 9 ? 3 : 4;
    if (count != 9 && count != 16)
        reject(loader, step, LUMAT_ERROR_FORMAT, "a <matrix> has 16 or 9 numbers, not %d", count);
    else if (count == 16 && fabs(m[12]) + fabs(m[13]) + fabs(m[14]) + fabs(m[15] - 1) > 1e-5)
        reject(loader, step, LUMAT_ERROR_UNSUPPORTED,
               "a <matrix> is written by rows, and its last must be 0 0 0 1");
    Transform result = IDENTITY;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < side; j++)
            result.m[i][j] = m[i * side + j];
    return result;
}

static Transform look_at_in(Loader *loader, const Element *step) {
    const Point origin = triple_in(loader, step, "origin"),
                target = triple_in(loader, step, "target");
    const Point up =
        attribute(step, "up")
            ? triple_in(loader, step, "up")
            : point_of(frame_around(normalize(vector_of(target) - vector_of(origin))).s);
    Transform result;
    if (!look_at(origin, target, up, &result))
        reject(loader, step, LUMAT_ERROR_FORMAT,
               "<lookat> has its \"up\" along the view direction, or its target at its origin");
    return result;
}

static Transform transform_step(Loader *loader, const Element *step) {
    if (has_tag(step, "translate"))
        return translation(coordinates_in(loader, step, 0));
    if (has_tag(step, "scale"))
        return scaling(coordinates_in(loader, step, 1));
    if (has_tag(step, "matrix"))
        return matrix_in(loader, step);
    if (has_tag(step, "lookat"))
        return look_at_in(loader, step);
    if (!has_tag(step, "rotate"))
        reject(loader, step, LUMAT_ERROR_FORMAT, "<%s> has no place in a <transform>", step->tag);
    double degrees = 0;
    numbers_in(loader, step, "angle", &degrees, 1);
    const Point axis = coordinates_in(loader, step, 0);
    if (is_black(vector_of(axis)))
        reject(loader, step, LUMAT_ERROR_FORMAT, "<rotate> needs an axis");
    return rotation(axis, degrees);
}

Transform get_transform(Loader *loader, const Element *plugin, const char *name) {
    const Element *property = typed_property(loader, plugin, name, "transform", "");
    Transform result = IDENTITY;
    for (const Element *step = property ? property->first_child : NULL; step; step = step->next) {
        const Transform next = transform_step(loader, step);
        result = transform_then(&result, &next);
        for (int column = 0; column < 4; column++)
            if (!isfinite(sum3(transform_column(&result, column))))
                reject(loader, step, LUMAT_ERROR_LIMIT, "the transform overflows");
    }
    return loader->failed ? IDENTITY : result;
}

char *finish_with_file(Loader *loader, const Element *plugin) {
    const char *name = get_string(loader, plugin, "filename", NULL);
    finish_plugin(loader, plugin);
    if (!name)
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "the %s %s needs a \"filename\"",
               text_of(plugin, "type"), plugin->tag);
    if (!name || loader->failed)
        return NULL;
    char *path = document_find_file(loader->ctx, loader->document, plugin, name);
    succeeded(loader, plugin, path != NULL);
    return path;
}
