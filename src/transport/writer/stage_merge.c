#include "transport/writer/stage_write.h"

#include "base/os/resources.h"
#include "transport/writer/stage_file.h"

/* Where a tile is stored. */
typedef struct {
    const StageTransport *stage; /* NULL if it is empty. */
    size_t k;
} Place;

typedef struct {
    StageTransport *stages;
    Place *places; /* Of every tile in the picture. */
    LIST(uint32_t) tile_ids;
    Writer file;
} Merge;

static void merge_free(Merge *merge) {
    free(merge->stages);
    free(merge->places);
    free(merge->tile_ids.items);
    writer_discard(&merge->file);
}

/* What two shards disagree on, beyond their metadata, or NULL. */
static const char *difference(const StageTransport *a, const StageTransport *b) {
    if (a->setup.lights != b->setup.lights)
        return "lights";
    if (a->setup.passes != b->setup.passes)
        return "passes";
    if (a->parts != b->parts)
        return (a->parts ^ b->parts) & (PART_BOUNCED | PART_SUBSURFACE | PART_FINE) ? "stored scene"
                                                                                    : "compression";
    if (a->light_scales && memcmp((const void *)a->light_scales, b->light_scales,
                                  a->setup.lights * sizeof(float)) != 0)
        return "compression";
    return NULL;
}

static bool read_shards(Context *ctx, const Parts *parts, StageTransport *stages) {
    for (size_t n = 0; n < parts->count; n++) {
        if (!stage_read(ctx, &parts->files[n], &stages[n]))
            return false;
        const char *what = difference(&stages[n], &stages[0]);
        if (what)
            return fail(ctx, LUMAT_ERROR_FORMAT,
                        "%s and %s are shards of different jobs: they differ in their %s",
                        parts->files[n].path, parts->files[0].path, what);
    }
    return true;
}

/* It does not matter how the tiles were dealt out. */
static bool find_tiles(Context *ctx, const Parts *parts, Merge *merge) {
    const size_t tiles = tile_count(merge->stages[0].setup.camera.size);
    merge->places = allocate(ctx, tiles, sizeof(Place));
    if (!merge->places)
        return false;
    for (size_t n = 0; n < parts->count; n++)
        for (size_t k = 0; k < merge->stages[n].stored_count; k++) {
            Place *place = &merge->places[merge->stages[n].tile_ids[k]];
            if (place->stage)
                return fail_damaged(ctx, &parts->files[n], "it has a tile of %s",
                                    parts->files[place->stage - merge->stages].path);
            *place = (Place){&merge->stages[n], k};
        }
    for (uint32_t tile = 0; tile < tiles; tile++)
        if (merge->places[tile].stage && !LIST_PUSH(ctx, &merge->tile_ids, tile))
            return false;
    return true;
}

static bool shard_entry(Context *ctx, void *source, size_t k, TileArrayId id, Bytes *entry) {
    (void)ctx;
    const Merge *merge = source;
    const Place place = merge->places[merge->tile_ids.items[k]];
    *entry = stage_tile_entry(place.stage, place.k, id);
    return true;
}

bool stage_merge(Context *ctx, const Parts *parts, const char *path) {
    if (parts->count == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "there are no shards to merge");
    SCOPED(merge_free) Merge merge = {allocate(ctx, parts->count, sizeof(StageTransport))};
    if (!merge.stages || !read_shards(ctx, parts, merge.stages) || !find_tiles(ctx, parts, &merge))
        return false;

    const StageTransport *first = &merge.stages[0];
    const StageContents contents = {.setup = &first->setup,
                                    .parts = first->parts,
                                    .stored_count = merge.tile_ids.count,
                                    .tile_ids = merge.tile_ids.items,
                                    .entry = shard_entry,
                                    .source = &merge,
                                    .light_scales = first->light_scales,
                                    .psnr = first->psnr};
    double bytes = (double)first->setup.scene.size;
    for (size_t n = 0; n < parts->count; n++)
        bytes += (double)(parts->files[n].data.size - merge.stages[n].setup.scene.size);
    return writer_open(ctx, path, &merge.file) && check_disk(ctx, path, bytes) &&
           stage_file_append(ctx, &merge.file, &contents, streamed_array(contents.parts),
                             (Progress){"Merging", 0, 1}) &&
           stage_file_finish(ctx, &merge.file, &contents);
}
