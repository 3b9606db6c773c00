/* The data files of an exported page. Each is a script that hands the page one JSON value, since a
 * page that is opened from a disk may read nothing else. web/parcels.js loads them. */
#pragma once

#include "export/folder.h"

#include <jansson.h>

#define PARCEL_FOLDER "lumat-data"

/* Declare it SCOPED(parcels_discard). */
typedef struct {
    ExportFolder folder;
    char *path;
    uint64_t stamp; /* A hash of them all, so that no browser keeps an older export's. */
} Parcels;

bool parcels_open(Context *ctx, const char *page_folder, Parcels *parcels);
bool parcel_write(Context *ctx, Parcels *parcels, const char *name, const json_t *value);

/* They take the place of an older export's. */
bool parcels_commit(Context *ctx, const Parcels *parcels);
void parcels_discard(Parcels *parcels);

/* These two give NULL if memory runs out, which json_pack() passes on. */
json_t *json_base64(const void *data, size_t size);
json_t *json_floats(const float *values, size_t count);
