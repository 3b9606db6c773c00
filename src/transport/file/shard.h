/* One of several machines' shares of a job, and the checks that its files belong together. */
#pragma once

#include "transport/file/container.h"

enum { MAX_SHARDS = 65536 };

/* A zeroed one is the whole job. */
typedef struct {
    uint32_t index, count; /* The index runs from 1. */
    uint64_t scene;        /* A hash of what was traced. */
} Shard;

/* Units of work are dealt out in turn, so that every shard gets some of each part of the picture.
 */
static inline bool shard_owns(const Shard *shard, size_t unit) {
    return shard->count == 0 || unit % shard->count == shard->index - 1;
}

bool check_shard(Context *ctx, const Shard *shard);

/* Writes nothing for a whole job. */
bool shard_write(Context *ctx, Writer *writer, const Shard *shard);

Shard shard_of(const Container *container);

/* Refuses a file that is only a shard. */
bool check_whole(Context *ctx, const Container *container);

/* Open files, in the order of their shards. Declare it SCOPED(parts_close). */
typedef struct {
    Container *files;
    uint32_t count;
} Parts;

/* Fails unless the files are intact, and are all the shards of one job. */
bool parts_open(Context *ctx, const char *const *paths, size_t count, Parts *parts);
void parts_close(Parts *parts);
