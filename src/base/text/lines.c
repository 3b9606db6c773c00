#include "base/text/lines.h"

#include "base/limits.h"
#include "base/text/foreign.h"

#include <iconv.h>
#include <string.h>

/* `text` has room for twice the bytes. Returns its length, or -1. */
static ptrdiff_t from_utf16(Bytes bytes, char *text) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return -1;
    char *in = (char *)bytes.data, *out = text;
    size_t room = 2 * bytes.size;
    const bool ok = iconv(converter, &in, &bytes.size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    return ok ? out - text : -1;
}

bool lines_open(Context *ctx, const char *path, Lines *lines) {
    SCOPED(file_unmap) Bytes bytes = {0};
    if (!file_map(ctx, path, &bytes) || !check_not_foreign(ctx, path, bytes))
        return false;
    if (bytes.size > MAX_TEXT_BYTES)
        return fail(ctx, LUMAT_ERROR_LIMIT, "%s: past the limit of %d MB for a text file", path,
                    MAX_TEXT_BYTES >> 20);
    lines->text = allocate(ctx, 2 * bytes.size + 1, 1);
    if (!lines->text)
        return false;

    ptrdiff_t length = (ptrdiff_t)bytes.size;
    if (has_signature(bytes, "\xFF\xFE") || has_signature(bytes, "\xFE\xFF"))
        length = from_utf16(bytes, lines->text);
    else
        memcpy(lines->text, bytes.data, bytes.size);
    if (length != (ptrdiff_t)strlen(lines->text))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s: not a text file in UTF-8, or in UTF-16 with a byte-order mark", path);
    lines->next = lines->text + (has_signature(bytes, "\xEF\xBB\xBF") ? 3 : 0);
    return true;
}

void lines_close(Lines *lines) { free(lines->text); }

char *lines_next(Lines *lines) {
    while (*lines->next) {
        char *line = lines->next + strspn(lines->next, " \t"), *end = line + strcspn(line, "\r\n");
        lines->next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        lines->number++;
        while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
            end--;
        *end = '\0';
        if (*line)
            return line;
    }
    return NULL;
}
