#include "app/viewer/viewer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void keep_warning(void *source, const char *message) {
    Source *own = source;
    snprintf(own->problem, sizeof own->problem, "%s", message);
}

static lumat_status decode(lumat_context *ctx, Source *source, const char *name, const void *data,
                           size_t size) {
    Source read = {0};
    lumat_context_set_warning(ctx, keep_warning, &read);
    const lumat_status status = lumat_image_decode(
        ctx, name, data, size,
        LUMAT_OPTS(lumat_decode_opts, .panorama = source->kind == SOURCE_PANORAMA,
                   .pattern = source->kind == SOURCE_PATTERN),
        &read.image);
    lumat_context_set_warning(ctx, NULL, NULL);
    if (status == LUMAT_OK) {
        lumat_image_free(source->image);
        source->image = read.image;
        keep_warning(source, read.problem);
    }
    return status;
}

lumat_status source_upload(lumat_context *ctx, Source *source, const Request *request) {
    const char *name = request_text(request, "name");
    const lumat_status status = decode(ctx, source, name, request->body, request->size);
    if (status == LUMAT_OK) {
        source->path = NULL;
        snprintf(source->name, sizeof source->name, "%s", basename(name));
    }
    return status;
}

static Change unreadable(Source *source) {
    snprintf(source->problem, sizeof source->problem, "%.900s: cannot read: %s", source->file,
             strerror(errno));
    return UNREADABLE;
}

/* A copy, and not a mapping: another program may cut the file short meanwhile. */
static Change read_file(lumat_context *ctx, Source *source, size_t size) {
    FILE *file = fopen(source->file, "rbe");
    if (!file)
        return unreadable(source);
    void *data = malloc(size + 1);
    size = data ? fread(data, 1, size, file) : 0;
    Change change = data && !ferror(file) ? CHANGED : unreadable(source);
    if (change == CHANGED && decode(ctx, source, source->file, data, size) != LUMAT_OK) {
        keep_warning(source, lumat_context_error(ctx));
        change = UNREADABLE;
    }
    free(data);
    fclose(file);
    return change;
}

Change source_refresh(lumat_context *ctx, Source *source) {
    const struct stat before = source->seen, *now = &source->seen;
    if (!source->path)
        return UNCHANGED;
    if (stat(source->file, &source->seen) != 0) {
        source->seen = (struct stat){0};
        return unreadable(source);
    }
    const bool same = now->st_ino == before.st_ino && now->st_size == before.st_size &&
                      now->st_ctim.tv_sec == before.st_ctim.tv_sec &&
                      now->st_ctim.tv_nsec == before.st_ctim.tv_nsec;
    return same ? UNCHANGED : read_file(ctx, source, (size_t)now->st_size);
}

Change source_switch(lumat_context *ctx, Source *source, const char *file,
                     char cause[CAUSE_BYTES]) {
    if (strcmp(file, source->file) == 0)
        return UNCHANGED;
    Source next = {source->kind, .path = source->path};
    snprintf(next.name, sizeof next.name, "%s", basename(source->path));
    snprintf(next.file, sizeof next.file, "%s", file);
    if (source_refresh(ctx, &next) != CHANGED) {
        snprintf(cause, CAUSE_BYTES, "%s", next.problem);
        return UNREADABLE;
    }
    lumat_image_free(source->image);
    *source = next;
    return CHANGED;
}
