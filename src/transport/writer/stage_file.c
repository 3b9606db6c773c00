#include "transport/writer/stage_file.h"

#include "transport/compress/audit.h"

bool stage_file_append(Context *ctx, Writer *file, const StageContents *contents, TileArrayId id,
                       Progress progress) {
    for (size_t k = 0; k < contents->stored_count; k++) {
        const double share = (double)k / (double)contents->stored_count;
        Bytes entry;
        if ((progress.task &&
             !report_progress(ctx, progress.task, progress_part(progress, share, 1).from)) ||
            !contents->entry(ctx, contents->source, k, id, &entry) ||
            !writer_append(ctx, file, entry.data, entry.size))
            return false;
    }
    return true;
}

/* What follows the last ragged array of a part. */
static bool finish_ragged(Context *ctx, Writer *file, const StageContents *contents,
                          TileArrayId id) {
    const TileArray *array = &TILE_ARRAYS[id];
    const uint64_t stored = contents->stored_count, lights = contents->setup->lights;
    SCOPED_MEMORY uint64_t *starts = allocate(ctx, stored + 1, sizeof(uint64_t));
    if (!starts)
        return false;
    for (size_t k = 0; k < stored; k++) {
        Bytes entry;
        if (!contents->entry(ctx, contents->source, k, id, &entry))
            return false;
        starts[k + 1] = starts[k] + entry.size / tile_item_bytes(id, lights);
    }
    const float *scales =
        array->part == PART_COMPRESSED ? contents->light_scales : contents->setup->bounced_scales;
    return (!array->light_scales ||
            writer_array(ctx, file, array->light_scales, SHAPE(TYPE_F32, lights), scales)) &&
           writer_array(ctx, file, array->starts, SHAPE(TYPE_U64, stored + 1), starts);
}

static bool write_tile_array(Context *ctx, Writer *file, const StageContents *contents,
                             TileArrayId id) {
    if (id != streamed_array(contents->parts) &&
        !stage_file_append(ctx, file, contents, id, NO_PROGRESS))
        return false;
    const size_t lights = contents->setup->lights;
    const uint64_t items = (file->size - file->array_start) / tile_item_bytes(id, lights);
    return writer_end_array(ctx, file, TILE_ARRAYS[id].name, tile_array_shape(id, items, lights)) &&
           (!TILE_ARRAYS[id].starts || finish_ragged(ctx, file, contents, id));
}

static bool write_passes_metadata(Context *ctx, Writer *file, const StageSetup *setup) {
    const Rgb albedo = setup->ground_albedo;
    return (!setup->passes || writer_json(ctx, file, "version", json_integer(PASSES_VERSION))) &&
           (!has_pass(setup, PASS_GROUND) ||
            writer_json(ctx, file, "ground_albedo",
                        json_pack("[fff]", albedo[0], albedo[1], albedo[2])));
}

static bool write_metadata(Context *ctx, Writer *file, const StageContents *contents) {
    /* A reader of the first version would merge shards as if tiles were dealt out one by one. */
    const bool is_new = contents->parts & PART_BOUNCED || contents->shard.count > 0;
    return (!is_new || writer_json(ctx, file, "version", json_integer(SCENE_VERSION))) &&
           (!(contents->parts & PART_COMPRESSED) ||
            writer_json(ctx, file, "psnr", json_real(contents->psnr))) &&
           shard_write(ctx, file, &contents->shard) && writer_text(ctx, file, "kind", "stage") &&
           pinhole_write(ctx, file, "camera", &contents->setup->camera) &&
           provenance_write(ctx, file, &contents->setup->provenance) &&
           write_passes_metadata(ctx, file, contents->setup) &&
           (!contents->setup->has_fine ||
            writer_json(ctx, file, "version", json_integer(FINE_VERSION)));
}

static bool write_rest(Context *ctx, Writer *file, const StageContents *contents) {
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++)
        if (TILE_ARRAYS[id].part & contents->parts && !write_tile_array(ctx, file, contents, id))
            return false;
    const StageSetup *setup = contents->setup;
    return writer_array(ctx, file, "tile_ids", SHAPE(TYPE_U32, contents->stored_count),
                        contents->tile_ids) &&
           writer_array(ctx, file, "directions", SHAPE(TYPE_F32, setup->lights, 3),
                        setup->directions) &&
           writer_array(ctx, file, "triangles", SHAPE(TYPE_U32, setup->triangle_count, 3),
                        setup->triangles) &&
           (!(contents->parts & PART_BOUNCED) ||
            writer_array(ctx, file, "scene", SHAPE(TYPE_U8, setup->scene.size),
                         setup->scene.data)) &&
           write_metadata(ctx, file, contents) && writer_commit(ctx, file);
}

/* Lowers the PSNR to what the tiles have reached. */
static bool settle_psnr(Context *ctx, const char *path, StageContents *contents) {
    const size_t lights = contents->setup->lights;
    SCOPED_MEMORY Audit *audits = allocate(ctx, lights + 1, sizeof(Audit));
    if (!audits)
        return false;
    for (size_t k = 0; k < contents->stored_count; k++) {
        Bytes entry;
        if (!contents->entry(ctx, contents->source, k, ARRAY_ERRORS, &entry))
            return false;
        audit_add_errors(audits, lights, (const float *)entry.data);
        if (!contents->entry(ctx, contents->source, k, ARRAY_LEVELS, &entry))
            return false;
        audit_add_levels(audits, lights, (const Half *)entry.data);
    }
    const double reached = audited_psnr(audits, lights, contents->setup->camera.size);
    if (reached < contents->psnr) {
        const double asked = contents->psnr;
        contents->psnr = fmax(floor(10 * reached), 1) / 10; /* 0 would mean that it is exact. */
        warn(ctx,
             "%s: the worst light keeps %g dB, not %g; ask for more, or compress an exact stage",
             path, contents->psnr, asked);
    }
    return true;
}

bool stage_file_finish(Context *ctx, Writer *file, const StageContents *contents) {
    if (!(contents->parts & PART_AUDIT) || contents->shard.count > 0)
        return write_rest(ctx, file, contents);
    StageContents whole = *contents;
    whole.parts ^= PART_AUDIT;
    return settle_psnr(ctx, file->output.path, &whole) && write_rest(ctx, file, &whole);
}
