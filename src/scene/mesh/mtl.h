/* An OBJ's materials. */
#pragma once

#include "scene/mesh/asset.h"

/* Declare it SCOPED(mtl_free). */
typedef struct {
    struct json_t *materials; /* By name. Each is its statements' texts, by their keywords. */
    struct json_t *files;     /* The libraries that have been read, by name. */
    bool lacks_a_file;
} MtlLibrary;

void mtl_free(MtlLibrary *library);

/* Reads the files that an mtllib statement names. It changes `names`. */
bool mtl_read(Asset *asset, char *names, MtlLibrary *library);

/* Adds a material to the asset, and returns its number. Vertex colours paint one with no map. */
uint32_t mtl_material(Asset *asset, const MtlLibrary *library, const char *name, bool painted);
