#include "scene/mesh/words.h"

#include "base/math/vector.h"
#include "base/memory.h"

bool words_open(Context *ctx, Bytes text, Words *words) {
    *words = (Words){text.data + (has_signature(text, "\xEF\xBB\xBF") ? 3 : 0),
                     text.data + text.size, 1, newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    return words->points || fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
}

void words_close(Words *words) {
    if (words->points)
        freelocale(words->points);
}

static bool ends_line(const Words *words, const uint8_t *at) {
    return at == words->end || *at == '\n' || *at == '\r';
}

static bool at_continuation(const Words *words) {
    return *words->at == '\\' && ends_line(words, words->at + 1);
}

Bytes next_word(Words *words) {
    while (!ends_line(words, words->at) && (*words->at <= ' ' || at_continuation(words)))
        if (*words->at++ == '\\')
            next_line(words);
    const uint8_t *start = words->at;
    while (words->at<words->end && * words->at> ' ' && !at_continuation(words))
        words->at++;
    return (Bytes){start, (size_t)(words->at - start)};
}

char *rest_of_line(Context *ctx, Words *words) {
    const Bytes first = next_word(words);
    const uint8_t *end = words->at;
    for (; !ends_line(words, words->at); words->at++)
        if (*words->at > ' ')
            end = words->at + 1;
    return format_text(ctx, "%.*s", (int)(end - first.data), (const char *)first.data);
}

bool next_line(Words *words) {
    while (!ends_line(words, words->at))
        words->at++;
    if (words->end - words->at >= 2 && words->at[0] == '\r' && words->at[1] == '\n')
        words->at++;
    words->at += words->at < words->end;
    words->line++;
    return words->at < words->end;
}

bool word_is(Bytes word, const char *text) {
    return word.size == strlen(text) && strncasecmp((const char *)word.data, text, word.size) == 0;
}

double word_number(const Words *words, Bytes word) {
    char text[64], *end;
    const size_t length = min_size(word.size, sizeof text - 1);
    for (size_t i = 0; i < length; i++)
        text[i] = word.data[i] == ',' ? '.' : (char)word.data[i];
    text[length] = '\0';
    const double number = strtod_l(text, &end, words->points);
    return end > text ? number : NAN;
}
