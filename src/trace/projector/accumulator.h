/* What a capture's paths have gathered, and how it becomes T. */
#pragma once

#include "trace/path/gbuffer.h"
#include "trace/projector/patches.h"
#include "trace/render/splat_buffer.h"
#include "transport/file/shard.h"
#include "transport/projector/projector.h"
#include "transport/projector/triplets.h"

enum { CAMERA, PROJECTOR };

typedef struct {
    Pinhole device;
    GPixel *gbuffer;
    uint32_t lone_pixels; /* How many have a patch to themselves. */
    Patches patches;
    SplatBuffer
        halves; /* Each pixel's smooth light, from the first and second half of the paths. */
} End;

/* Declare it SCOPED(accumulator_free). */
typedef struct {
    End ends[2];
    Rgb *between;    /* [projector patch][camera patch] */
    Triplets *sharp; /* A list for each patch of both ends. Rows are projector pixels. */
    size_t sharp_lists;
} Accumulator;

/* Makes the patches, and room for the light, from each end's device, gbuffer and lone_pixels. */
bool accumulator_open(Context *ctx, Accumulator *sums);
void accumulator_free(Accumulator *sums);

/* Fills T's terms. Its provenance must be set. */
bool accumulator_assemble(Context *ctx, Accumulator *sums, ProjectorTransport *T);

/* Stores a shard's accumulator, with T's devices, provenance and ambient light, and commits the
 * file.
 */
bool accumulator_write(Context *ctx, Writer *writer, const Accumulator *sums,
                       const ProjectorTransport *T, const Shard *shard);

/* Adds a stored accumulator to this one, and takes its ambient light if T has none. */
bool accumulator_add(Context *ctx, const Container *part, Accumulator *sums, ProjectorTransport *T);

/* How far which job has got. */
typedef struct {
    uint64_t job, steps;
} Bookmark;

/* A checkpoint is a stored accumulator with a bookmark. */
bool accumulator_save(Context *ctx, const char *path, const Accumulator *sums,
                      const ProjectorTransport *T, Bookmark mark);
bool bookmark_read(Context *ctx, const Container *checkpoint, Bookmark *mark);

/* Adds up the shards' accumulators, and assembles T. Free T even if this fails. */
bool accumulator_merge(Context *ctx, const Parts *parts, ProjectorTransport *T);

/* One device's side of the product. */
typedef struct {
    const Patches *patches;
    const Rgb *totals; /* Each pixel's bounced light, summed over the other device. */
    size_t pixels;
} Margin;

/* `between` has a row for each projector patch, and a column for each camera patch. */
bool bounced_term(Context *ctx, const Rgb *between, const Margin *camera, const Margin *projector,
                  Term *term);

/* `halves` has two sums for each pixel, from separate halves of the paths. Their difference
 * measures the noise. The result keeps the total, and is for free(). */
Rgb *denoise(Context *ctx, const SplatBuffer *halves, const GPixel *gbuffer, Size size);
