#include "scene/mesh/ply_file.h"

#include "scene/mesh/words.h"

typedef struct {
    Asset *asset;
    PlyFile *ply;
    Words words;
    bool is_text, big_endian;
} Parser;

static void parser_close(Parser *parser) { words_close(&parser->words); }

void ply_free(PlyFile *ply) {
    for (size_t e = 0; e < ply->elements.count; e++) {
        PlyElement *element = &ply->elements.items[e];
        for (size_t p = 0; p < element->properties.count; p++) {
            free(element->properties.items[p].values.items);
            free(element->properties.items[p].counts.items);
            free(element->properties.items[p].remainders.items);
        }
        free(element->properties.items);
    }
    for (size_t i = 0; i < ply->textures.count; i++)
        free(ply->textures.items[i]);
    free(ply->elements.items);
    free(ply->textures.items);
}

const PlyElement *ply_element(const PlyFile *ply, const char *name) {
    for (size_t e = 0; e < ply->elements.count; e++)
        if (strcmp(ply->elements.items[e].name.text, name) == 0)
            return &ply->elements.items[e];
    return NULL;
}

const PlyProperty *ply_property(const PlyElement *element, const char *name, bool is_list) {
    for (size_t p = 0; element && p < element->properties.count; p++) {
        const PlyProperty *property = &element->properties.items[p];
        if (strcmp(property->name.text, name) == 0 && (property->count_type.bytes > 0) == is_list)
            return property;
    }
    return NULL;
}

static bool cut_off(Parser *parser) {
    return asset_fail(parser->asset, LUMAT_ERROR_FORMAT, "the file is cut off");
}

static bool unexpected(Parser *parser, Bytes word, const char *wanted) {
    if (parser->words.at == parser->words.end)
        return cut_off(parser);
    return asset_fail(parser->asset, LUMAT_ERROR_FORMAT, "line %zu: \"%.*s\" is not %s",
                      parser->words.line, (int)min_size(word.size, 40), (const char *)word.data,
                      wanted);
}

static AttributeName next_name(Parser *parser) {
    const Bytes word = next_word(&parser->words);
    AttributeName name = {""};
    memcpy(name.text, word.data, min_size(word.size, sizeof name.text - 1));
    return name;
}

static PlyType type_named(Parser *parser, Bytes word) {
    static const struct {
        const char *names[2];
        PlyType type;
    } TYPES[] = {
        {{"char", "int8"}, {1, false, true}},    {{"uchar", "uint8"}, {1, false, false}},
        {{"short", "int16"}, {2, false, true}},  {{"ushort", "uint16"}, {2, false, false}},
        {{"int", "int32"}, {4, false, true}},    {{"uint", "uint32"}, {4, false, false}},
        {{"long", "int64"}, {8, false, true}},   {{"ulong", "uint64"}, {8, false, false}},
        {{"float", "float32"}, {4, true, true}}, {{"double", "float64"}, {8, true, true}},
    };
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (word_is(word, TYPES[i].names[0]) || word_is(word, TYPES[i].names[1]))
            return TYPES[i].type;
    unexpected(parser, word, "a type of number");
    return TYPES[0].type;
}

static bool declare_property(Parser *parser) {
    PlyFile *ply = parser->ply;
    PlyProperty property = {0};
    Bytes word = next_word(&parser->words);
    if (ply->elements.count == 0)
        return unexpected(parser, word, "in any element");
    if (word_is(word, "list")) {
        property.count_type = type_named(parser, next_word(&parser->words));
        word = next_word(&parser->words);
    }
    property.type = type_named(parser, word);
    property.name = next_name(parser);
    PlyElement *element = &ply->elements.items[ply->elements.count - 1];
    return asset_check(parser->asset,
                       LIST_PUSH(parser->asset->ctx, &element->properties, property));
}

static bool declare_element(Parser *parser) {
    PlyElement element = {next_name(parser)};
    const Bytes word = next_word(&parser->words);
    const double count = word_number(&parser->words, word);
    if (strcmp(element.name.text, "face") == 0 && count > 0 &&
        !asset_check_triangles(parser->asset, count))
        return false;
    if (!(count >= 0 && count <= INT32_MAX))
        return unexpected(parser, word, "a count");
    element.count = (size_t)count;
    return asset_check(parser->asset,
                       LIST_PUSH(parser->asset->ctx, &parser->ply->elements, element));
}

static bool declare_format(Parser *parser) {
    const Bytes word = next_word(&parser->words);
    parser->is_text = word_is(word, "ascii");
    parser->big_endian = word_is(word, "binary_big_endian");
    return parser->is_text || parser->big_endian || word_is(word, "binary_little_endian") ||
           unexpected(parser, word, "a format");
}

static bool declare_texture(Parser *parser) {
    Context *ctx = parser->asset->ctx;
    SCOPED_MEMORY char *name = rest_of_line(ctx, &parser->words);
    return asset_check(parser->asset, name && LIST_PUSH(ctx, &parser->ply->textures, TAKE(name)));
}

static bool read_header(Parser *parser) {
    if (!word_is(next_word(&parser->words), "ply"))
        return asset_fail(parser->asset, LUMAT_ERROR_FORMAT, "not a PLY file");
    while (!parser->asset->failed && next_line(&parser->words)) {
        const Bytes keyword = next_word(&parser->words);
        if (word_is(keyword, "end_header"))
            return next_line(&parser->words) || cut_off(parser);
        if (word_is(keyword, "format"))
            declare_format(parser);
        else if (word_is(keyword, "element"))
            declare_element(parser);
        else if (word_is(keyword, "property"))
            declare_property(parser);
        else if (word_is(keyword, "comment") && word_is(next_word(&parser->words), "TextureFile"))
            declare_texture(parser);
    }
    return cut_off(parser);
}

static double text_number(Parser *parser) {
    Bytes word = next_word(&parser->words);
    while (word.size == 0 && next_line(&parser->words))
        word = next_word(&parser->words);
    const double number = word_number(&parser->words, word);
    if (isnan(number) && !memmem(word.data, word.size, "nan", 3) && !word_is(word, "nan"))
        unexpected(parser, word, "a number");
    return number;
}

static double binary_number(Parser *parser, PlyType type) {
    if ((size_t)(parser->words.end - parser->words.at) < type.bytes)
        return cut_off(parser);
    union {
        uint64_t bits;
        double real;
    } wide = {0};
    for (int k = 0; k < type.bytes; k++)
        wide.bits |= (uint64_t)*parser->words.at++
                     << 8 * (parser->big_endian ? type.bytes - 1 - k : k);
    if (type.is_float)
        return type.bytes == 8 ? wide.real : (PlyValue){.whole = (uint32_t)wide.bits}.real;
    const double whole = (double)wide.bits, range = ldexp(1, 8 * type.bytes);
    return type.is_signed && whole >= range / 2 ? whole - range : whole;
}

static double read_number(Parser *parser, PlyType type) {
    return parser->is_text ? text_number(parser) : binary_number(parser, type);
}

static uint32_t as_index(double number) {
    return number >= 0 && number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

static bool read_values(Parser *parser, PlyProperty *property) {
    Asset *asset = parser->asset;
    const bool is_list = property->count_type.bytes > 0,
               is_position = !is_list && property->name.text[0] >= 'x' && !property->name.text[1];
    const uint32_t count = is_list ? as_index(read_number(parser, property->count_type)) : 1;
    bool ok = !is_list || LIST_PUSH(asset->ctx, &property->counts, count);
    for (uint32_t i = 0; i < count && ok && !asset->failed; i++) {
        const double number = read_number(parser, property->type);
        ok = LIST_PUSH(asset->ctx, &property->values,
                       is_list && !property->type.is_float ? (PlyValue){.whole = as_index(number)}
                                                           : (PlyValue){(float)number});
        if (ok && is_position &&
            (parser->is_text || !property->type.is_float || property->type.bytes == 8))
            ok = LIST_PUSH(asset->ctx, &property->remainders, (float)(number - (float)number));
    }
    return asset_check(asset, ok);
}

static bool read_element(Parser *parser, PlyElement *element) {
    for (size_t i = 0; i < element->count && element->properties.count > 0; i++) {
        for (size_t p = 0; p < element->properties.count; p++)
            if (!read_values(parser, &element->properties.items[p]))
                return false;
        if (parser->is_text)
            next_line(&parser->words);
    }
    return true;
}

/* Anything but padding after the last element means that the header counts too few. */
static bool check_end(Parser *parser) {
    for (const uint8_t *at = parser->words.at; at < parser->words.end; at++)
        if (*at > ' ' || (!parser->is_text && !strchr("\r\n ", *at)))
            return parser->is_text
                       ? asset_fail(parser->asset, LUMAT_ERROR_FORMAT,
                                    "line %zu: the file goes on, but its header counts no more "
                                    "vertices or faces",
                                    parser->words.line)
                       : asset_fail(
                             parser->asset, LUMAT_ERROR_FORMAT,
                             "%td bytes follow all the vertices and faces that its header counts",
                             parser->words.end - parser->words.at);
    return true;
}

bool ply_parse(Asset *asset, Bytes bytes, PlyFile *ply) {
    SCOPED(parser_close) Parser parser = {asset, ply};
    if (!asset_check(asset, words_open(asset->ctx, bytes, &parser.words)) || !read_header(&parser))
        return false;
    const PlyElement *faces = ply_element(ply, "face");
    if (!faces || faces->count == 0) /* A cloud of points need not be read to the end. */
        return asset_fail(asset, LUMAT_ERROR_FORMAT, "the mesh has no faces");
    for (size_t e = 0; e < ply->elements.count; e++)
        if (!read_element(&parser, &ply->elements.items[e]))
            return false;
    return check_end(&parser);
}
