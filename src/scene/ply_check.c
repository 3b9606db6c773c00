#include "scene/ply_check.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 32, MOST_PROPERTIES = 1024 };

typedef struct {
    const uint8_t *at, *end;
    bool is_text, big_endian;
} Cursor;

typedef struct {
    size_t count_bytes, value_bytes; /* count_bytes is 0 unless it is a list. */
} Property;

/* Long words are cut short. False at the end of the file. */
static bool read_word(Cursor *cursor, char word[WORD_BYTES]) {
    while (cursor->at < cursor->end && isspace(*cursor->at))
        cursor->at++;
    size_t length = 0;
    for (; cursor->at < cursor->end && !isspace(*cursor->at); cursor->at++)
        if (length < WORD_BYTES - 1)
            word[length++] = (char)*cursor->at;
    word[length] = '\0';
    return length > 0;
}

/* Reads the first word of the next line. */
static bool next_line(Cursor *cursor, char word[WORD_BYTES]) {
    while (cursor->at < cursor->end && *cursor->at != '\n' && *cursor->at != '\r')
        cursor->at++;
    return read_word(cursor, word);
}

static size_t type_bytes(const char *type) {
    if (strstr(type, "char") || strstr(type, "8"))
        return 1;
    if (strstr(type, "short") || strstr(type, "16"))
        return 2;
    return strstr(type, "double") || strstr(type, "64") ? 8 : 4;
}

static Property read_property(Cursor *header) {
    char word[WORD_BYTES];
    Property property = {0};
    if (read_word(header, word) && strcmp(word, "list") == 0) {
        read_word(header, word);
        property.count_bytes = type_bytes(word);
        read_word(header, word);
    }
    property.value_bytes = type_bytes(word);
    return property;
}

/* Steps past one number. `whole` receives it, if it is a list's count. */
static bool pass_number(Cursor *body, size_t bytes, uint64_t *whole) {
    char word[WORD_BYTES];
    if (body->is_text ? !read_word(body, word) : (size_t)(body->end - body->at) < bytes)
        return false;
    *whole = body->is_text ? strtoull(word, NULL, 10) : 0;
    for (size_t k = 0; !body->is_text && k < bytes; k++)
        *whole |= (uint64_t)*body->at++ << 8 * (body->big_endian ? bytes - 1 - k : k);
    return true;
}

static bool pass_element(Cursor *body, uint64_t instances, const Property *properties,
                         size_t count) {
    for (uint64_t instance = 0; instance < instances && count > 0; instance++)
        for (const Property *property = properties; property < properties + count; property++) {
            uint64_t values = 1, ignored;
            if (property->count_bytes && !pass_number(body, property->count_bytes, &values))
                return false;
            for (; values > 0; values--)
                if (!pass_number(body, property->value_bytes, &ignored))
                    return false;
        }
    return true;
}

/* Moves from the header's first line to the body, and notes its format. */
static bool find_body(Cursor *body) {
    char word[WORD_BYTES];
    while (next_line(body, word) && strcmp(word, "end_header") != 0)
        if (strcmp(word, "format") == 0 && read_word(body, word)) {
            body->is_text = strcmp(word, "ascii") == 0;
            body->big_endian = strcmp(word, "binary_big_endian") == 0;
        }
    body->at += body->end - body->at >= 2 && memcmp(body->at, "\r\n", 2) == 0;
    return body->at < body->end && ++body->at < body->end;
}

static bool is_ply(Bytes bytes) {
    return bytes.size > 3 && strncasecmp((const char *)bytes.data, "ply", 3) == 0 &&
           isspace(bytes.data[3]);
}

size_t ply_false_newline(Bytes bytes) {
    Cursor body = {bytes.data, bytes.data + bytes.size};
    const bool found = is_ply(bytes) && find_body(&body) && !body.is_text && body.at[0] == '\n' &&
                       body.at[-2] != '\r';
    return found ? (size_t)(body.at - bytes.data) : 0;
}

uint64_t ply_face_count(Bytes bytes) {
    Cursor header = {bytes.data, bytes.data + bytes.size};
    char word[WORD_BYTES];
    while (is_ply(bytes) && next_line(&header, word) && strcmp(word, "end_header") != 0)
        if (strcmp(word, "element") == 0 && read_word(&header, word) && strcmp(word, "face") == 0 &&
            read_word(&header, word))
            return strtoull(word, NULL, 10);
    return 0;
}

bool ply_is_whole(Bytes bytes) {
    Cursor header = {bytes.data, bytes.data + bytes.size}, body = header;
    char word[WORD_BYTES];
    if (!is_ply(bytes))
        return true;
    if (!find_body(&body))
        return false;

    Property properties[MOST_PROPERTIES];
    size_t count = 0;
    uint64_t instances = 0;
    while (next_line(&header, word) && strcmp(word, "end_header") != 0) {
        if (strcmp(word, "property") == 0 && count < MOST_PROPERTIES) {
            properties[count++] = read_property(&header);
        } else if (strcmp(word, "element") == 0) {
            if (!pass_element(&body, instances, properties, count))
                return false;
            read_word(&header, word); /* Its name. */
            read_word(&header, word);
            instances = strtoull(word, NULL, 10);
            count = 0;
        }
    }
    return pass_element(&body, instances, properties, count);
}
