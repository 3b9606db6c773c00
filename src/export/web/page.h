/* A stage as a page that needs no server. */
#pragma once

#include "base/context.h"
#include "base/os/file.h"
#include "export/web/chunk.h"
#include "export/web/lights.h"
#include "image/image.h"
#include "relight/light_stage.h"

#include <jansson.h>
#include <lumat/export.h>

bool export_page(Context *ctx, LightStage stage, const lumat_web_opts *opts, const char *folder);

/* A page that lumat did not write, or that has been edited, is kept under another name. */
bool write_index(Context *ctx, const char *folder, const json_t *description);

/* A stage as tiles, at its own size and at each half of that, down to one that loads at once. */

/* Writes them, and returns what the page must know of them. */
json_t *write_levels(Context *ctx, const PageLights *lights, Chunks *chunks);

/* A panorama for an exported page: lamps that give its weights at any turn, and its picture.
 * That reaches one stop above white, at the exposure that the page starts with. */
bool write_panorama(Context *ctx, const Image *panorama, size_t dome_lights, float exposure,
                    size_t number, Chunks *chunks);

/* The files of web/, which the build embeds. */

typedef struct {
    const char *name;
    Bytes bytes;
} WebFile;

/* The last has no name. */
extern const WebFile WEB_FILES[];
