#include "transport/stage_write.h"

#include "base/resources.h"
#include "base/resumable.h"
#include "transport/stage_resume.h"

enum { BATCH_BYTES = 128 << 20 };

bool stage_writer_open(Context *ctx, const char *path, const StageSetup *setup,
                       StageWriter *writer) {
    writer->setup = setup;
    return writer_open(ctx, path, &writer->file);
}

bool stage_writer_expect(Context *ctx, const StageWriter *writer, double tiles) {
    const double lights = writer->setup->lights,
                 listed = tiles * (lights * sizeof(float) + sizeof(TileAlpha));
    const char *path = writer->file.output.path;
    return check_memory(ctx, path, listed) &&
           check_disk(ctx, path, listed + tiles * lights * TILE_VALUES * sizeof(Half));
}

void stage_writer_discard(StageWriter *writer) {
    journal_close(&writer->journal);
    writer_discard(&writer->file);
    free(writer->tile_ids.items);
    free(writer->scales.items);
    free(writer->alpha.items);
}

/* Consecutive tiles in their stored form. */
typedef struct {
    StageWriter *writer;
    TileSource make;
    const void *source;
    Half *planes;
    float *scales;
    TileAlpha *alpha;
    size_t first; /* The step that makes the first of them. */
} Batch;

float pack_tile_image(const float *values, Half *planes) {
    float peak = 0;
    for (size_t i = 0; i < TILE_VALUES; i++)
        peak = max_f(fabsf(values[i]), peak);
    const float scale = half_scale(peak);
    if (scale == 0) {
        memset(planes, 0, TILE_VALUES * sizeof(Half));
        return 0;
    }
    for (size_t i = 0; i < TILE_VALUES; i++)
        planes[i] = float_to_half(values[i] * (1 / scale));
    return scale;
}

static bool make_tile(Context *ctx, void *job, size_t step) {
    const Batch *batch = job;
    const size_t k = step - batch->first;
    const StageSetup *setup = batch->writer->setup;
    if (!shard_owns(&batch->writer->shard, batch->writer->next_tile + k))
        return true;
    SCOPED_MEMORY float *basis = allocate(ctx, setup->lights, TILE_VALUES * sizeof(float));
    Tile tile = {.window = tile_window(setup->camera.size, batch->writer->next_tile + k),
                 .basis = basis};
    if (!basis || !batch->make(ctx, batch->source, &tile))
        return false;
    for (size_t light = 0, at = k * setup->lights; light < setup->lights; light++, at++)
        batch->scales[at] =
            pack_tile_image(basis + light * TILE_VALUES, batch->planes + at * TILE_VALUES);
    for (size_t i = 0; i < TILE_PIXELS; i++)
        batch->alpha[k].pixels[i] = float_to_half(tile.alpha[i]);
    return true;
}

static bool is_empty(const float *scales, size_t lights, const TileAlpha *alpha) {
    for (size_t light = 0; light < lights; light++)
        if (scales[light] != 0)
            return false;
    return memcmp(alpha, &(TileAlpha){{0}}, sizeof(TileAlpha)) == 0;
}

bool stage_writer_list(Context *ctx, StageWriter *writer, uint32_t tile, const float *scales,
                       const TileAlpha *alpha) {
    for (size_t light = 0; light < writer->setup->lights; light++)
        if (!LIST_PUSH(ctx, &writer->scales, scales[light]))
            return false;
    return LIST_PUSH(ctx, &writer->tile_ids, tile) && LIST_PUSH(ctx, &writer->alpha, *alpha);
}

static bool store_tile(Context *ctx, StageWriter *writer, size_t tile, const Half *planes,
                       const float *scales, const TileAlpha *alpha) {
    return stage_writer_list(ctx, writer, (uint32_t)tile, scales, alpha) &&
           writer_append(ctx, &writer->file, planes,
                         writer->setup->lights * sizeof(Half[TILE_VALUES]));
}

static bool append_tile(Context *ctx, StageWriter *writer, const Batch *batch, size_t k) {
    const size_t lights = writer->setup->lights, tile = writer->next_tile++;
    const float *scales = batch->scales + k * lights;
    return !shard_owns(&writer->shard, tile) || is_empty(scales, lights, &batch->alpha[k]) ||
           store_tile(ctx, writer, tile, batch->planes + k * lights * TILE_VALUES, scales,
                      &batch->alpha[k]);
}

static bool append_batch(Context *ctx, void *owner, size_t count) {
    Batch *batch = owner;
    for (size_t k = 0; k < count; k++)
        if (!append_tile(ctx, batch->writer, batch, k))
            return false;
    batch->first += count;
    return true;
}

static bool save_batches(Context *ctx, void *owner) {
    return stage_writer_save(ctx, ((Batch *)owner)->writer);
}

bool stage_writer_copy(Context *ctx, StageWriter *writer, const StageTransport *T, size_t k) {
    const size_t first = k * T->setup.lights;
    return store_tile(ctx, writer, T->tile_ids[k], T->planes + first * TILE_VALUES,
                      T->scales + first, (const TileAlpha *)T->alpha + k);
}

bool stage_writer_add(Context *ctx, StageWriter *writer, size_t count, TileSource make,
                      const void *source, Progress progress) {
    const size_t lights = writer->setup->lights, tile_bytes = lights * TILE_VALUES * sizeof(Half);
    const size_t capacity =
        min_size(count, BATCH_BYTES / tile_bytes + 2 * (size_t)thread_count(ctx));
    SCOPED_MEMORY Half *planes = allocate(ctx, capacity, tile_bytes);
    SCOPED_MEMORY float *scales = allocate(ctx, capacity * lights, sizeof(float));
    SCOPED_MEMORY TileAlpha *alpha = allocate(ctx, capacity, sizeof(TileAlpha));
    if (!planes || !scales || !alpha)
        return false;

    Batch batch = {writer, make, source, planes, scales, alpha};
    const ResumableLoop loop = {.step = make_tile,
                                .job = &batch,
                                .batch = capacity,
                                .collect = append_batch,
                                .save = writer->journal.path ? save_batches : NULL,
                                .owner = &batch,
                                .pace = &writer->pace};
    return run_resumable(ctx, progress, 0, count, &loop);
}

bool stage_writer_commit(Context *ctx, StageWriter *writer) {
    const StageSetup *setup = writer->setup;
    const uint64_t stored = writer->tile_ids.count, lights = setup->lights;
    Writer *file = &writer->file;
    if (!writer_end_array(ctx, file, "planes",
                          SHAPE(TYPE_F16, stored, lights, 3, TILE_SIDE, TILE_SIDE)) ||
        !writer_array(ctx, file, "scales", SHAPE(TYPE_F32, stored, lights), writer->scales.items) ||
        !shard_write(ctx, file, &writer->shard) ||
        !stage_finish_file(ctx, file, setup, stored, writer->tile_ids.items, writer->alpha.items))
        return false;
    journal_remove(&writer->journal);
    return true;
}

bool stage_finish_file(Context *ctx, Writer *file, const StageSetup *setup, uint64_t stored,
                       const uint32_t *tile_ids, const void *alpha) {
    return writer_array(ctx, file, "alpha", SHAPE(TYPE_F16, stored, TILE_SIDE, TILE_SIDE), alpha) &&
           writer_array(ctx, file, "tile_ids", SHAPE(TYPE_U32, stored), tile_ids) &&
           writer_array(ctx, file, "directions", SHAPE(TYPE_F32, setup->lights, 3),
                        setup->directions) &&
           writer_array(ctx, file, "triangles", SHAPE(TYPE_U32, setup->triangle_count, 3),
                        setup->triangles) &&
           writer_text(ctx, file, "kind", "stage") &&
           pinhole_write(ctx, file, "camera", &setup->camera) &&
           provenance_write(ctx, file, &setup->provenance) && writer_commit(ctx, file);
}
