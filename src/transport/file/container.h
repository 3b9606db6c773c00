/* The safetensors container of a .lmt file: a JSON header, then aligned arrays with checksums.
 * docs/internals/file-format.md describes it. */
#pragma once

#include "base/memory.h"
#include "base/os/file.h"

#include <jansson.h>

/* A file has the lowest version that can hold it, so that older releases read what they can. */
enum {
    FIRST_VERSION = 1,
    SCENE_VERSION = 2,
    COLOUR_VERSION = 3,
    PASSES_VERSION = 4,
    FINE_VERSION = 5,
    FORMAT_VERSION = FINE_VERSION
};

enum { MAX_RANK = 5 };

typedef enum { TYPE_U8, TYPE_I8, TYPE_F16, TYPE_F32, TYPE_U32, TYPE_U64 } ElementType;

typedef struct {
    ElementType type;
    int rank;
    uint64_t lengths[MAX_RANK];
} ArrayShape;

#define SHAPE(type, ...)                                                                           \
    ((ArrayShape){type, (int)(sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)), {__VA_ARGS__}})

/* In a shape given to container_array(), stands for whatever length the file has. */
#define ANY_LENGTH UINT64_MAX

/* Reading. Declare it SCOPED(container_close), or close it yourself. */

typedef struct {
    char *path;
    Bytes file, data;
    json_t *header, *metadata;
    uint32_t version;
    FileWatch watch;
    struct Verified *verified; /* The arrays that have matched their checksums. */
} Container;

bool container_open(Context *ctx, const char *path, Container *container);
void container_close(Container *container);

/* Fails if another program has written over the file since it was opened. */
static inline bool container_is_unchanged(Context *ctx, const Container *container) {
    return check_unchanged(ctx, container->path, container->file, &container->watch);
}

/* These hash an array only once for each open file, and threads may call them at once. */
bool container_verify(Context *ctx, const Container *container);
bool container_verify_array(Context *ctx, const Container *container, const char *name);

/* Fails with "PATH: the file is damaged: ...". */
void container_damaged(Context *ctx, const Container *container, const char *format, ...)
    PRINTF_LIKE(3);
#define fail_damaged(...) (container_damaged(__VA_ARGS__), false)

bool container_has(const Container *container, const char *name);

/* A verified array that must have this shape. If `first_length` is set it receives the first
 * length. */
const void *container_array(Context *ctx, const Container *container, const char *name,
                            ArrayShape shape, uint64_t *first_length);

/* The same for a large array that may never be needed. Verify it before it is read. */
const void *container_unverified_array(Context *ctx, const Container *container, const char *name,
                                       ArrayShape shape, uint64_t *first_length);

/* A metadata string, or "" if it is absent. */
const char *container_text(const Container *container, const char *key);

/* A metadata string parsed as JSON, or NULL. Declare the variable json_auto_t. */
json_t *container_json(const Container *container, const char *key);

/* Writing. Declare it SCOPED(writer_discard). */

typedef struct {
    Output output;
    json_t *header, *metadata;
    struct XXH3_state_s *checksum;
    uint64_t array_start, size;
} Writer;

bool writer_open(Context *ctx, const char *path, Writer *writer);
void writer_discard(Writer *writer);

/* For resuming the first array. Reopen, recover any number of pieces, and then cut off the rest. */
bool writer_reopen(Context *ctx, const char *path, Writer *writer);
bool writer_cut(Context *ctx, Writer *writer);

/* Flushes what has been appended, and gives its checksum. */
bool writer_mark(Context *ctx, Writer *writer, uint64_t *checksum);

/* Takes the file's next bytes as appended, if they are those that were marked. */
bool writer_recover(Writer *writer, uint64_t size, uint64_t checksum);

/* An array too large for memory is appended in pieces, then named. */
bool writer_append(Context *ctx, Writer *writer, const void *data, size_t size);
bool writer_rewind(Context *ctx, Writer *writer); /* Drops the pieces so far. */
bool writer_end_array(Context *ctx, Writer *writer, const char *name, ArrayShape shape);
bool writer_array(Context *ctx, Writer *writer, const char *name, ArrayShape shape,
                  const void *data);

bool writer_text(Context *ctx, Writer *writer, const char *key, const char *text);

/* Stores `value` as a string of JSON, and takes its reference. */
bool writer_json(Context *ctx, Writer *writer, const char *key, json_t *value);

bool writer_commit(Context *ctx, Writer *writer);
