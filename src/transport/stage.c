#include "transport/stage.h"

#include "base/limits.h"

static bool read_lights(Context *ctx, const Container *container, StageSetup *setup) {
    uint64_t lights = 0, triangles = 0;
    setup->directions =
        container_array(ctx, container, "directions", SHAPE(TYPE_F32, ANY_LENGTH, 3), &lights);
    setup->triangles =
        container_array(ctx, container, "triangles", SHAPE(TYPE_U32, ANY_LENGTH, 3), &triangles);
    if (!setup->directions || !setup->triangles)
        return false;
    if (lights < 1 || lights > MAX_LIGHTS || triangles > 2 * lights)
        return fail_damaged(ctx, container, "it has %zu lights in %zu triangles", (size_t)lights,
                            (size_t)triangles);
    setup->lights = (uint32_t)lights;
    setup->triangle_count = (uint32_t)triangles;
    return true;
}

static bool read_tile_arrays(Context *ctx, const Container *container, bool compressed,
                             StageTransport *T) {
    T->entries = (TileEntries){0};
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++) {
        if (compressed && TILE_ARRAYS[id].exact_only)
            continue;
        T->entries.arrays[id] =
            container_array(ctx, container, TILE_ARRAYS[id].name,
                            tile_array_shape(id, T->stored_count, T->setup.lights), NULL);
        if (!T->entries.arrays[id])
            return false;
    }
    T->planes = T->entries.arrays[ARRAY_PLANES];
    T->scales = T->entries.arrays[ARRAY_SCALES];
    T->alpha = T->entries.arrays[ARRAY_ALPHA];
    return true;
}

static bool read_compressed(Context *ctx, const Container *container, StageTransport *T) {
    const uint64_t stored = T->stored_count, lights = T->setup.lights;
    T->rank_starts =
        container_array(ctx, container, "rank_starts", SHAPE(TYPE_U64, stored + 1), NULL);
    if (!T->rank_starts)
        return false;
    for (size_t k = 0; k < stored; k++)
        if (T->rank_starts[0] != 0 ||
            T->rank_starts[k + 1] - T->rank_starts[k] > highest_rank(lights))
            return fail_damaged(ctx, container, "a tile has an impossible rank");
    const uint64_t rank = stored > 0 ? T->rank_starts[stored] : 0;
    json_auto_t *psnr = container_json(container, "psnr");
    T->psnr = json_number_value(psnr);
    T->components = container_array(ctx, container, "components",
                                    SHAPE(TYPE_I8, rank, 3, TILE_SIDE, TILE_SIDE), NULL);
    T->scales = container_array(ctx, container, "scales", SHAPE(TYPE_F32, rank), NULL);
    T->mixes =
        container_array(ctx, container, "mixes", SHAPE(TYPE_F16, rank, mix_stride(lights)), NULL);
    T->light_scales =
        container_array(ctx, container, "light_scales", SHAPE(TYPE_F32, lights), NULL);
    return T->components && T->scales && T->mixes && T->light_scales;
}

bool stage_read(Context *ctx, const Container *container, StageTransport *T) {
    if (!pinhole_read(ctx, container, "camera", &T->setup.camera) ||
        !provenance_read(ctx, container, &T->setup.provenance) ||
        !read_lights(ctx, container, &T->setup))
        return false;

    uint64_t stored = 0;
    T->tile_ids = container_array(ctx, container, "tile_ids", SHAPE(TYPE_U32, ANY_LENGTH), &stored);
    if (!T->tile_ids)
        return false;
    T->stored_count = stored;
    const size_t tiles = tile_count(T->setup.camera.size);
    for (size_t k = 0; k < stored; k++)
        if (T->tile_ids[k] >= tiles || (k > 0 && T->tile_ids[k] <= T->tile_ids[k - 1]))
            return fail_damaged(ctx, container, "its tiles are out of range or out of order");

    const bool compressed = container_has(container, "mixes");
    return read_tile_arrays(ctx, container, compressed, T) &&
           (!compressed || read_compressed(ctx, container, T));
}
