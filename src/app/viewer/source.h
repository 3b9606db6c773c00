/* A panorama, pattern or plate that the user gave: a file that is watched, or an upload. */
#pragma once

#include "app/viewer/exchange.h"

#include <limits.h>
#include <sys/stat.h>

enum { FILE_BYTES = PATH_MAX + 16 };

typedef enum { SOURCE_PANORAMA, SOURCE_PATTERN, SOURCE_PLATE } SourceKind;

typedef struct {
    SourceKind kind;
    lumat_image *image;
    char name[256];
    const char *path;      /* It may name a sequence. NULL once an upload has replaced it. */
    char file[FILE_BYTES]; /* The one that is watched. */
    struct stat seen;
    char problem[1024]; /* Why the file on disk is not shown, or a warning about the image. */
} Source;

typedef enum { UNCHANGED, CHANGED, UNREADABLE } Change;

/* Reads the file if it differs from when it was last tried. The old image stays if that fails. */
Change source_refresh(lumat_context *ctx, Source *source);

/* Reads this file and watches it, unless it does already. On failure the source stays as it was. */
Change source_switch(lumat_context *ctx, Source *source, const char *file, char cause[CAUSE_BYTES]);

/* From the request's body. On failure the source stays as it was. */
lumat_status source_upload(lumat_context *ctx, Source *source, const Request *request);

const char *base_name(const char *path);
