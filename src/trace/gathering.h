/* What a capture's walks have gathered, and how it becomes T. */
#pragma once

#include "trace/patches.h"
#include "trace/tally.h"
#include "transport/projector.h"
#include "transport/shard.h"
#include "transport/triplets.h"

enum { CAMERA, PROJECTOR };

typedef struct {
    Pinhole device;
    Sight *sights;
    Patches patches;
    Tally halves; /* Each pixel's smooth light, from the first and second half of the walks. */
} End;

/* Declare it SCOPED(gathering_free). */
typedef struct {
    End ends[2];
    Rgb *between;    /* [projector patch][camera patch] */
    Triplets *sharp; /* A list for each patch of both ends. Rows are projector pixels. */
    size_t sharp_lists;
} Gathering;

/* Makes the patches, and room for the light, from each end's device and sights. */
bool gathering_open(Context *ctx, Gathering *gathering);
void gathering_free(Gathering *gathering);

/* Fills T's terms. Its provenance must be set. */
bool gathering_assemble(Context *ctx, Gathering *gathering, ProjectorTransport *T);

/* Stores a shard's gathering, with T's devices, provenance and ambient light, and commits the file.
 */
bool gathering_write(Context *ctx, Writer *writer, const Gathering *gathering,
                     const ProjectorTransport *T, const Shard *shard);

/* Adds a stored gathering to this one, and takes its ambient light if T has none. */
bool gathering_add(Context *ctx, const Container *part, Gathering *gathering,
                   ProjectorTransport *T);

/* How far which job has got. */
typedef struct {
    uint64_t job, steps;
} Bookmark;

/* A checkpoint is a stored gathering with a bookmark. */
bool gathering_save(Context *ctx, const char *path, const Gathering *gathering,
                    const ProjectorTransport *T, Bookmark mark);
bool bookmark_read(Context *ctx, const Container *checkpoint, Bookmark *mark);

/* Adds up the shards' gatherings, and assembles T. Free T even if this fails. */
bool gathering_merge(Context *ctx, const Parts *parts, ProjectorTransport *T);
