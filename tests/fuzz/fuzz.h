/* What the fuzz targets share. They run in a folder that support/corpus.py has furnished. */
#pragma once

#include "base/os/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A name of this process's own, since several may share the folder. */
static inline const char *input_name(const char *extension) {
    static char name[64];
    snprintf(name, sizeof name, "input-%ld%s", (long)getpid(), extension);
    return name;
}

static inline void write_pieces(const char *path, const Bytes *pieces, size_t count) {
    FILE *file = fopen(path, "wb");
    if (!file)
        abort();
    for (size_t k = 0; k < count; k++)
        fwrite(pieces[k].data, 1, pieces[k].size, file);
    fclose(file);
}

/* A refusal is one line that is not empty. */
static inline void check_refusal(const Context *ctx) {
    if (ctx->status == LUMAT_OK || !*ctx->message || strchr(ctx->message, '\n'))
        abort();
}
