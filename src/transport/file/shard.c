#include "transport/file/shard.h"

#include "transport/file/container_layout.h"

#include <string.h>

bool check_shard(Context *ctx, const Shard *shard) {
    if (shard->count > MAX_SHARDS)
        return fail(ctx, LUMAT_ERROR_LIMIT, "%u shards are past the limit of %d", shard->count,
                    MAX_SHARDS);
    return (shard->index <= shard->count && (shard->index > 0) == (shard->count > 0)) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "there is no shard %u of %u; they count from 1",
                shard->index, shard->count);
}

bool shard_write(Context *ctx, Writer *writer, const Shard *shard) {
    char scene[CHECKSUM_TEXT];
    checksum_text(shard->scene, scene);
    return shard->count == 0 ||
           (writer_json(ctx, writer, "shard", json_pack("[ii]", shard->index, shard->count)) &&
            writer_text(ctx, writer, "scene", scene));
}

Shard shard_of(const Container *container) {
    json_auto_t *json = container_json(container, "shard");
    int index, count;
    const bool ok = json_unpack(json, "[ii!]", &index, &count) == 0 && index >= 1 &&
                    index <= count && count <= MAX_SHARDS;
    return ok ? (Shard){(uint32_t)index, (uint32_t)count} : (Shard){0};
}

bool check_whole(Context *ctx, const Container *container) {
    const Shard shard = shard_of(container);
    return shard.count == 0 || fail(ctx, LUMAT_ERROR_ARGUMENT,
                                    "%s: this is only shard %u of %u; join the shards with merge",
                                    container->path, shard.index, shard.count);
}

static bool check_match(Context *ctx, const Container *part, const Container *first) {
    static const char *const KEYS[] = {"kind",   "version",  "camera",      "projector",
                                       "lights", "settings", "light_shape", "scene",
                                       "psnr",   "primaries"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (strcmp(container_text(part, KEYS[i]), container_text(first, KEYS[i])) != 0)
            return fail(ctx, LUMAT_ERROR_FORMAT,
                        "%s and %s are shards of different jobs: they differ in their %s",
                        part->path, first->path, KEYS[i]);
    return shard_of(part).count == shard_of(first).count ||
           fail(ctx, LUMAT_ERROR_FORMAT, "%s is one of %u shards, but %s is one of %u", part->path,
                shard_of(part).count, first->path, shard_of(first).count);
}

/* `first` is the part that was opened first, or NULL. */
static bool add_part(Context *ctx, const char *path, Parts *parts, const Container **first) {
    SCOPED(container_close) Container part = {0};
    if (!container_open(ctx, path, &part))
        return false;
    const Shard shard = shard_of(&part);
    if (shard.count == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "%s: this is a whole file, not a shard", path);
    if (!*first) {
        parts->files = allocate(ctx, shard.count, sizeof(Container));
        if (!parts->files)
            return false;
        parts->count = shard.count;
    } else if (!check_match(ctx, &part, *first)) {
        return false;
    }
    Container *place = &parts->files[shard.index - 1];
    if (place->path)
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s and %s are both shard %u of %u", place->path, path,
                    shard.index, shard.count);
    file_watch_close(&part.watch); /* There may be more shards than descriptors. */
    *place = part;
    part = (Container){0};
    *first = *first ? *first : place;
    return true;
}

static bool check_none_missing(Context *ctx, const Parts *parts) {
    char list[200] = "";
    size_t missing = 0;
    for (uint32_t k = 0; k < parts->count; k++)
        if (!parts->files[k].path && ++missing <= 20)
            snprintf(list + strlen(list), sizeof list - strlen(list), "%s%u",
                     missing > 1 ? ", " : "", k + 1);
    return missing == 0 ||
           fail(ctx, LUMAT_ERROR_FORMAT, "%zu of the %u shards %s missing: number %s%s", missing,
                parts->count, missing > 1 ? "are" : "is", list, missing > 20 ? " and more" : "");
}

bool parts_open(Context *ctx, const char *const *paths, size_t count, Parts *parts) {
    const Container *first = NULL;
    for (size_t k = 0; k < count; k++)
        if (!add_part(ctx, paths[k], parts, &first))
            return false;
    if (count == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "there are no shards to merge");
    if (!check_none_missing(ctx, parts))
        return false;
    for (size_t k = 0; k < parts->count; k++) /* Merging would give damage a new checksum. */
        if (!container_verify(ctx, &parts->files[k]))
            return false;
    return true;
}

void parts_close(Parts *parts) {
    for (size_t k = 0; k < parts->count; k++)
        container_close(&parts->files[k]);
    free(parts->files);
}
