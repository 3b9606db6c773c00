/* Reading whole files, and writing files that appear whole or not at all. */
#pragma once

#include "base/context.h"
#include "base/memory.h"

#include <stdio.h>
#include <time.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

bool has_signature(Bytes bytes, const char *signature);
bool has_signature_at(Bytes bytes, size_t offset, const char *signature);

/* Fails with "PATH: cannot ACTION: " and the cause that errno gives. */
bool system_failure(Context *ctx, const char *path, const char *action);

/* Maps a regular, non-empty file for reading. */
bool file_map(Context *ctx, const char *path, Bytes *bytes);
void file_unmap(Bytes *bytes);

/* Gives back the memory that this part of a mapped file holds. It can still be read. */
void file_forget(Bytes part);

/* A file that stays mapped for long. Another program could write over it meanwhile. */
typedef struct {
    FILE *stream;
    struct timespec modified;
} FileWatch;

bool file_map_watched(Context *ctx, const char *path, Bytes *bytes, FileWatch *watch);
void file_watch_close(FileWatch *watch);

/* Fails if it has been written to. One that was only renamed, replaced or deleted is intact. */
bool check_unchanged(Context *ctx, const char *path, Bytes bytes, const FileWatch *watch);

/* A file under a temporary name. It takes the place and the mode of any older one, and goes where
 * a symbolic link leads. Declare it SCOPED(output_discard). */
typedef struct {
    FILE *stream;
    char *path, *target, *temporary_path;
    bool worth_keeping; /* A later run can go on from the temporary file. */
} Output;

bool output_open(Context *ctx, const char *path, Output *output);

/* A file beside `path` that has no name, and so goes with the process, however that ends. */
bool output_open_scratch(Context *ctx, const char *path, Output *output);

/* Opens and locks PATH.unfinished, with whatever an earlier run left in it. */
bool output_reopen(Context *ctx, const char *path, Output *output);

/* Drops all from `offset` on, and goes there. */
bool output_cut(Context *ctx, Output *output, uint64_t offset);

bool output_write(Context *ctx, Output *output, const void *data, size_t size);
bool output_seek(Context *ctx, Output *output, uint64_t offset);

/* Threads may share a file that is only written in this way. */
bool output_write_at(Context *ctx, const Output *output, uint64_t offset, Bytes bytes);

/* Maps the first `size` bytes of a file that has them, for file_unmap(). */
bool output_map(Context *ctx, const Output *output, size_t size, Bytes *bytes);

/* Reads what was written before the last seek. Threads may share the file. */
bool output_read_back(Context *ctx, const Output *output, uint64_t offset, void *data, size_t size);

/* Flushes the file to disk and gives it its name. */
bool output_commit(Context *ctx, Output *output);

/* Removes the file unless it was committed, or is worth keeping. */
void output_discard(Output *output);

/* Ignores case. `extension` includes its dot. */
bool has_extension(const char *path, const char *extension);

/* `name` as seen from the folder that holds `file`. For free(). */
char *path_beside(Context *ctx, const char *file, const char *name);

/* Of a file that is open for writing. The second drops all from `offset` on, and goes there. */
uint64_t stream_size(FILE *stream);
bool stream_cut(FILE *stream, uint64_t offset);

/* It does nothing unless the file exists. */
bool claim_output(Context *ctx, const char *path);
void claims_free(void **claims);

struct stat;

/* Fails if this file has been claimed, under any name. */
bool check_unclaimed(Context *ctx, const char *path, const struct stat *status);

/* A file with no name, to write and read. NULL if there is no memory. */
FILE *stream_in_memory(void);
