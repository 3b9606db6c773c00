#include "export/web/chunk.h"

#include "base/os/folder.h"

#include <nettle/base64.h>
#include <string.h>
#include <xxhash.h>

bool chunks_open(Context *ctx, const char *page_folder, Chunks *chunks) {
    chunks->path = format_text(ctx, "%s/" CHUNK_FOLDER, page_folder);
    return chunks->path && export_folder_start(ctx, chunks->path, &chunks->folder);
}

bool chunk_write(Context *ctx, Chunks *chunks, const char *name, const json_t *value) {
    SCOPED_MEMORY char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(6));
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%s.js", chunks->folder.unfinished, name);
    SCOPED(output_discard) Output output = {0};
    if (!text)
        return fail(ctx, LUMAT_ERROR_FORMAT, "the page's %s has numbers that are not finite", name);
    if (!path || !output_open(ctx, path, &output))
        return false;
    chunks->stamp = XXH3_64bits_withSeed(text, strlen(text), chunks->stamp);
    fprintf(output.stream, "document.currentScript.chunk=%s\n", text);
    return output_commit(ctx, &output);
}

static bool is_chunk(const char *name) {
    return name_matches("@(tile|panorama)+(-+([0-9])).js", name);
}

bool chunks_commit(Context *ctx, const Chunks *chunks) {
    SCOPED(names_free) Names older = {0};
    if (!folder_list(ctx, chunks->path, is_chunk, &older))
        return false;
    for (size_t i = 0; i < older.count; i++) {
        SCOPED_MEMORY char *path = format_text(ctx, "%s/%s", chunks->path, older.items[i]);
        if (!path || !(file_remove(path) || system_failure(ctx, path, "remove")))
            return false;
    }
    return export_folder_move_in(ctx, &chunks->folder);
}

void chunks_discard(Chunks *chunks) {
    export_folder_discard(&chunks->folder);
    free(chunks->path);
}

json_t *json_base64(const void *data, size_t size) {
    SCOPED_MEMORY char *text = malloc(BASE64_ENCODE_RAW_LENGTH(size) + 1);
    if (!text)
        return NULL;
    base64_encode_raw(text, size, data);
    return json_stringn_nocheck(text, BASE64_ENCODE_RAW_LENGTH(size));
}

json_t *json_floats(const float *values, size_t count) {
    json_auto_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        if (json_array_append_new(list, json_real(values[i])) != 0)
            return NULL;
    return json_incref(list);
}
