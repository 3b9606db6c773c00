/* A panorama or pattern that the user gave: a file that is watched, or an upload. */
#pragma once

#include "exchange.h"

#include <sys/stat.h>

typedef struct {
    bool is_panorama;
    lumat_image *image;
    char name[256];
    const char *path; /* NULL once an upload has replaced it. */
    struct stat seen;
    char problem[1024]; /* Why the file on disk is not shown, or a warning about the image. */
} Source;

typedef enum { UNCHANGED, CHANGED, UNREADABLE } Change;

/* Reads the file if it differs from when it was last tried. The old image stays if that fails. */
Change source_refresh(lumat_context *ctx, Source *source);

/* From the request's body. On failure the source stays as it was. */
lumat_status source_upload(lumat_context *ctx, Source *source, const Request *request);

const char *base_name(const char *path);
