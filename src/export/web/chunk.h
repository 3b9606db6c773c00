/* The data files of an exported page. Each is a script that hands the page one JSON value, since a
 * page that is opened from a disk may read nothing else. web/chunks.js loads them. */
#pragma once

#include "export/folder.h"

#include <jansson.h>

#define CHUNK_FOLDER "lumat-data"

/* Declare it SCOPED(chunks_discard). */
typedef struct {
    ExportFolder folder;
    char *path;
    uint64_t stamp; /* A hash of them all, so that no browser keeps an older export's. */
} Chunks;

bool chunks_open(Context *ctx, const char *page_folder, Chunks *chunks);
bool chunk_write(Context *ctx, Chunks *chunks, const char *name, const json_t *value);

/* They take the place of an older export's. */
bool chunks_commit(Context *ctx, const Chunks *chunks);
void chunks_discard(Chunks *chunks);

/* These two give NULL if memory runs out, which json_pack() passes on. */
json_t *json_base64(const void *data, size_t size);
json_t *json_floats(const float *values, size_t count);
