/* A lighting's JSON form. docs/lighting.md describes it, and these tables drive both directions. */
#include "lighting/recipe.h"

#include "base/text/lookup.h"

#include <jansson.h>

/* A FACTOR is 1 by default, and an AIM is all zeros. From ANY_NUMBER on, a field is a pointer. */
typedef enum {
    FLAG,
    NUMBER,
    FACTOR,
    TRIPLE,
    AIM,
    ANY_NUMBER,
    ANY_TRIPLE,
    WORD,
    PATH,
    PATHS,
    VIEWPOINTS,
    COLOURS,
    LAMPS,
    EDITS
} Kind;

static const char *const EXPECTED[] = {"true or false",
                                       "a number",
                                       "a number",
                                       "three numbers in a list",
                                       "three numbers in a list",
                                       "a number",
                                       "three numbers in a list",
                                       "text",
                                       "a file's name",
                                       "a list of names",
                                       "a list of [x, y, z] or [x, y, z, degrees]",
                                       "a list of [r, g, b]",
                                       "a list of lamps",
                                       "a list of changes to lamps"};

/* A list's count follows its pointer in the struct. */
typedef struct {
    const char *key;
    Kind kind;
    size_t offset;
} Field;

typedef struct {
    const void *items;
    size_t count;
} Items;

#define OF_LAMP(name, kind)                                                                        \
    { #name, kind, offsetof(lumat_lamp, name) }
#define OF_EDIT(name, kind)                                                                        \
    { #name, kind, offsetof(lumat_lamp_edit, name) }
#define OF_VALUE(name, kind)                                                                       \
    { #name, kind, offsetof(LightingValue, name) }

static const Field LAMP_FIELDS[] = {OF_LAMP(direction, TRIPLE),
                                    OF_LAMP(irradiance, TRIPLE),
                                    OF_LAMP(degrees, NUMBER),
                                    OF_LAMP(fixed, FLAG),
                                    {0}};

static const Field EDIT_FIELDS[] = {OF_EDIT(near, TRIPLE), OF_EDIT(to, AIM),
                                    OF_EDIT(gain, FACTOR), OF_EDIT(tint, TRIPLE),
                                    OF_EDIT(off, FLAG),    {0}};

static const Field FIELDS[] = {OF_VALUE(env, PATHS),       OF_VALUE(env_off, FLAG),
                               OF_VALUE(gain, ANY_NUMBER), OF_VALUE(tint, ANY_TRIPLE),
                               OF_VALUE(env_lamps, EDITS), OF_VALUE(layer, WORD),
                               OF_VALUE(untagged, WORD),   OF_VALUE(set, PATHS),
                               OF_VALUE(from, VIEWPOINTS), OF_VALUE(at, ANY_TRIPLE),
                               OF_VALUE(scale, NUMBER),    OF_VALUE(rotate, NUMBER),
                               OF_VALUE(heading, NUMBER),  OF_VALUE(lamps, LAMPS),
                               OF_VALUE(weights, PATH),    OF_VALUE(background, FLAG),
                               OF_VALUE(plate, PATH),      OF_VALUE(dome_only, FLAG),
                               OF_VALUE(quality, WORD),    OF_VALUE(gel, COLOURS),
                               OF_VALUE(fill, COLOURS),    {0}};

typedef struct {
    Context *ctx;
    const char *file;
    Names memory;
} Parser;

static void parser_free(Parser *parser) { names_free(&parser->memory); }

static void *keep(Parser *parser, void *memory) {
    if (memory && LIST_PUSH(parser->ctx, &parser->memory, memory))
        return memory;
    free(memory);
    return NULL;
}

static bool read_numbers(const json_t *list, size_t least, size_t most, double *numbers) {
    bool ok = json_array_size(list) >= least && json_array_size(list) <= most;
    for (size_t k = 0; ok && k < json_array_size(list); k++) {
        ok = json_is_number(json_array_get(list, k));
        numbers[k] = json_number_value(json_array_get(list, k));
    }
    return ok;
}

static bool read_path(Parser *parser, const json_t *json, const char **path) {
    const char *name = json_string_value(json);
    *path = name && parser->file && !set_name_is_box(name)
                ? keep(parser, path_beside(parser->ctx, parser->file, name))
                : name;
    return *path && *name;
}

static bool read_fields(Parser *parser, json_t *object, const Field *fields, void *values);

static bool read_item(Parser *parser, json_t *json, Kind kind, void *items, size_t k) {
    if (kind == PATHS)
        return read_path(parser, json, (const char **)items + k);
    if (kind == VIEWPOINTS)
        return read_numbers(json, 3, 4, (double *)items + 4 * k);
    if (kind == COLOURS)
        return read_numbers(json, 3, 3, (double *)items + 3 * k);
    if (kind == EDITS) {
        lumat_lamp_edit *edit = (lumat_lamp_edit *)items + k;
        *edit = no_lamp_edit();
        return json_is_object(json) && read_fields(parser, json, EDIT_FIELDS, edit);
    }
    lumat_lamp *lamp = (lumat_lamp *)items + k;
    *lamp = (lumat_lamp){.irradiance = {1, 1, 1}};
    return json_is_object(json) && read_fields(parser, json, LAMP_FIELDS, lamp);
}

/* One item may stand for a list of one. */
static bool read_list(Parser *parser, json_t *json, Kind kind, void *field) {
    const bool is_one =
        !json_is_null(json) && (!json_is_array(json) || json_is_number(json_array_get(json, 0)));
    const size_t count = is_one ? 1 : json_array_size(json);
    void *items =
        keep(parser, allocate(parser->ctx, count, sizeof(lumat_lamp_edit))); /* The largest. */
    for (size_t k = 0; items && k < count; k++)
        if (!read_item(parser, is_one ? json : json_array_get(json, k), kind, items, k))
            return false;
    memcpy(field, &(Items){items, count}, sizeof(Items));
    return items != NULL;
}

static bool read_field(Parser *parser, json_t *json, Kind kind, void *field) {
    switch (kind) {
    case FLAG:
        *(bool *)field = json_is_true(json);
        return json_is_boolean(json);
    case NUMBER:
    case FACTOR:
        *(double *)field = json_number_value(json);
        return json_is_number(json);
    case TRIPLE:
    case AIM:
        return read_numbers(json, 3, 3, field);
    case ANY_NUMBER:
    case ANY_TRIPLE:
        *(void **)field =
            json_is_null(json) ? NULL : keep(parser, allocate(parser->ctx, 3, sizeof(double)));
        return json_is_null(json) ||
               (*(void **)field &&
                read_field(parser, json, kind == ANY_NUMBER ? NUMBER : TRIPLE, *(void **)field));
    case WORD:
        *(const char **)field = json_string_value(json);
        return json_is_null(json) || json_is_string(json);
    case PATH:
        return read_path(parser, json, field) || json_is_null(json);
    default:
        return read_list(parser, json, kind, field);
    }
}

static bool read_fields(Parser *parser, json_t *object, const Field *fields, void *values) {
    Context *ctx = parser->ctx;
    const char *key;
    json_t *json;
    json_object_foreach(object, key, json) {
        const Field *field = fields;
        while (field->key && strcmp(field->key, key) != 0)
            field++;
        if (!field->key)
            return fail(ctx, LUMAT_ERROR_FORMAT, "a %s has no key \"%.40s\"",
                        fields == FIELDS        ? "lighting"
                        : fields == LAMP_FIELDS ? "lamp"
                                                : "change to a lamp",
                        key);
        ctx->status = LUMAT_OK;
        if (!read_field(parser, json, field->kind, (char *)values + field->offset))
            return ctx->status == LUMAT_OK &&
                   fail(ctx, LUMAT_ERROR_FORMAT, "\"%s\" must be %s", key, EXPECTED[field->kind]);
    }
    return true;
}

bool recipe_parse(Context *ctx, Recipe *recipe, const char *text, const char *file) {
    json_error_t error;
    json_auto_t *object =
        json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    SCOPED(parser_free) Parser parser = {ctx, file};
    LightingValue value = recipe->value;
    if (!object)
        record_failure(ctx, LUMAT_ERROR_FORMAT, "line %d is not JSON: %s", error.line, error.text);
    else if (!json_is_object(object))
        record_failure(ctx, LUMAT_ERROR_FORMAT, "a lighting is one JSON object, between { and }");
    else if (read_fields(&parser, object, FIELDS, &value) && recipe_set(ctx, recipe, &value))
        return true;
    if (file)
        locate_failure(ctx, "%s", file);
    return false;
}

static json_t *path_as_json(Context *ctx, const char *path, const char *file) {
    SCOPED_MEMORY char *way =
        set_name_is_box(path) ? copy_text(ctx, path) : way_to_file(ctx, file, path);
    json_t *json = way ? json_string(way) : NULL;
    if (way && !json)
        record_failure(ctx, LUMAT_ERROR_ARGUMENT, "%s: JSON cannot hold a name that is not UTF-8",
                       path);
    return json;
}

static json_t *triple_as_json(const double *v) { return json_pack("[fff]", v[X], v[Y], v[Z]); }

static json_t *fields_as_json(Context *ctx, const Field *fields, const void *values,
                              const char *file);

static json_t *item_as_json(Context *ctx, Kind kind, const void *items, size_t k,
                            const char *file) {
    if (kind == PATHS)
        return path_as_json(ctx, ((const char *const *)items)[k], file);
    if (kind == LAMPS)
        return fields_as_json(ctx, LAMP_FIELDS, (const lumat_lamp *)items + k, file);
    if (kind == EDITS)
        return fields_as_json(ctx, EDIT_FIELDS, (const lumat_lamp_edit *)items + k, file);
    if (kind == COLOURS)
        return triple_as_json((const double *)items + 3 * k);
    const double *v = (const double *)items + 4 * k;
    return json_pack("[ffff]", v[0], v[1], v[2], v[3]);
}

static json_t *list_as_json(Context *ctx, Kind kind, Items list, const char *file) {
    json_auto_t *json = json_array();
    for (size_t k = 0; k < list.count; k++)
        if (json_array_append_new(json, item_as_json(ctx, kind, list.items, k, file)) != 0)
            return NULL;
    return json_incref(json);
}

static json_t *pointer_as_json(Context *ctx, Kind kind, const void *field, const char *file) {
    Items list = {0};
    memcpy(&list, field, kind >= PATHS ? sizeof list : sizeof list.items);
    if (!list.items || (kind >= PATHS && list.count == 0))
        return json_null();
    return kind == ANY_NUMBER   ? json_real(*(const double *)list.items)
           : kind == ANY_TRIPLE ? triple_as_json(list.items)
           : kind == WORD       ? json_string(list.items)
           : kind == PATH       ? path_as_json(ctx, list.items, file)
                                : list_as_json(ctx, kind, list, file);
}

/* JSON's null stands for a default, which is left out. NULL is a failure. */
static json_t *field_as_json(Context *ctx, Kind kind, const void *field, const char *file) {
    if (kind == FLAG)
        return *(const bool *)field ? json_true() : json_null();
    if (kind == NUMBER || kind == FACTOR)
        return *(const double *)field != (kind == FACTOR) ? json_real(*(const double *)field)
                                                          : json_null();
    if (kind == TRIPLE || kind == AIM)
        return kind == AIM && is_black(rgb_of(field)) ? json_null() : triple_as_json(field);
    return pointer_as_json(ctx, kind, field, file);
}

static json_t *fields_as_json(Context *ctx, const Field *fields, const void *values,
                              const char *file) {
    json_auto_t *object = json_object();
    for (const Field *field = fields; field->key; field++) {
        json_t *json = field_as_json(ctx, field->kind, (const char *)values + field->offset, file);
        if (!json_is_null(json) && json_object_set_new(object, field->key, json) != 0)
            return NULL;
    }
    return json_incref(object);
}

json_t *value_as_json(Context *ctx, const LightingValue *value, const char *file) {
    LightingValue whole = *value;
    whole.layer = ctx->files.layer ? ctx->files.layer : value->layer;
    whole.untagged = ctx->files.untagged ? ctx->files.untagged : value->untagged;
    ctx->status = LUMAT_OK;
    json_t *json = fields_as_json(ctx, FIELDS, &whole, file);
    if (!json && ctx->status == LUMAT_OK)
        record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                       "a place in the lighting is not three finite numbers");
    return json;
}

char *recipe_format(Context *ctx, const Recipe *recipe, const char *file) {
    const Lighting *given = &recipe->given;
    if (has_environment(given) || given->plate || given->weights) {
        record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                       "the lighting has a picture, a set or weights that are in no file");
        return NULL;
    }
    json_auto_t *json = value_as_json(ctx, &recipe->value, file);
    char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    return text || !json ? text : out_of_memory(ctx, 0);
}
