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

/* Every array of a part, each with this many items. */
static bool read_part(Context *ctx, const Container *container, unsigned part, uint64_t items,
                      StageTransport *T) {
    T->parts |= part;
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++) {
        if (TILE_ARRAYS[id].part != part)
            continue;
        T->arrays[id] = container_array(ctx, container, TILE_ARRAYS[id].name,
                                        tile_array_shape(id, items, T->setup.lights), NULL);
        if (!T->arrays[id])
            return false;
    }
    return true;
}

static bool read_low_rank(Context *ctx, const Container *container, const TileArray *mixes,
                          StageTransport *T, const uint64_t **rank_starts,
                          const float **light_scales) {
    const uint64_t stored = T->stored_count, lights = T->setup.lights;
    const uint64_t *starts = *rank_starts =
        container_array(ctx, container, mixes->rank_starts, SHAPE(TYPE_U64, stored + 1), NULL);
    if (!starts)
        return false;
    for (size_t k = 0; k < stored; k++)
        if (starts[0] != 0 || starts[k + 1] - starts[k] > highest_rank(lights))
            return fail_damaged(ctx, container, "a tile has an impossible rank");
    *light_scales =
        container_array(ctx, container, mixes->light_scales, SHAPE(TYPE_F32, lights), NULL);
    return *light_scales &&
           read_part(ctx, container, mixes->part, stored > 0 ? starts[stored] : 0, T);
}

static bool read_basis(Context *ctx, const Container *container, StageTransport *T) {
    if (!container_has(container, TILE_ARRAYS[ARRAY_MIXES].name))
        return read_part(ctx, container, PART_EXACT, T->stored_count, T);
    json_auto_t *psnr = container_json(container, "psnr");
    T->psnr = json_number_value(psnr);
    return read_low_rank(ctx, container, &TILE_ARRAYS[ARRAY_MIXES], T, &T->rank_starts,
                         &T->light_scales) &&
           (!container_has(container, TILE_ARRAYS[ARRAY_ERRORS].name) ||
            read_part(ctx, container, PART_AUDIT, T->stored_count, T));
}

/* A file has both the scene and the bounced light, or neither. */
static bool read_scene(Context *ctx, const Container *container, StageTransport *T) {
    const TileArray *mixes = &TILE_ARRAYS[ARRAY_BOUNCED_MIXES];
    if (!container_has(container, "scene") && !container_has(container, mixes->name))
        return true;
    uint64_t size = 0;
    const uint8_t *scene =
        container_array(ctx, container, "scene", SHAPE(TYPE_U8, ANY_LENGTH), &size);
    T->setup.scene = (Bytes){scene, size};
    T->setup.has_subsurface = container_has(container, TILE_ARRAYS[ARRAY_RETURNED].name);
    if (T->setup.has_subsurface && !read_part(ctx, container, PART_SUBSURFACE, T->stored_count, T))
        return false;
    return scene && (size > 0 || fail_damaged(ctx, container, "its scene is empty")) &&
           read_low_rank(ctx, container, mixes, T, &T->bounced_starts, &T->setup.bounced_scales);
}

bool stage_read(Context *ctx, const Container *container, StageTransport *T) {
    *T = (StageTransport){0};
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

    if (!read_basis(ctx, container, T) || !read_part(ctx, container, PART_COMMON, stored, T) ||
        !read_scene(ctx, container, T))
        return false;
    T->planes = T->arrays[ARRAY_PLANES];
    T->scales = T->arrays[T->planes ? ARRAY_SCALES : ARRAY_COMPONENT_SCALES];
    T->alpha = T->arrays[ARRAY_ALPHA];
    T->components = T->arrays[ARRAY_COMPONENTS];
    T->mixes = T->arrays[ARRAY_MIXES];
    return true;
}

Bytes stage_tile_entry(const StageTransport *T, size_t k, TileArrayId id) {
    const size_t item = tile_item_bytes(id, T->setup.lights);
    const uint8_t *array = T->arrays[id];
    if (!TILE_ARRAYS[id].per_component)
        return (Bytes){array + k * item, item};
    const uint64_t *starts =
        TILE_ARRAYS[id].part == PART_BOUNCED ? T->bounced_starts : T->rank_starts;
    return (Bytes){array + starts[k] * item, (starts[k + 1] - starts[k]) * item};
}

bool stage_bounced(const StageTransport *T, StageTransport *B) {
    *B = (StageTransport){.setup = T->setup,
                          .stored_count = T->stored_count,
                          .tile_ids = T->tile_ids,
                          .scales = T->arrays[ARRAY_BOUNCED_SCALES],
                          .alpha = T->alpha,
                          .components = T->arrays[ARRAY_BOUNCED_COMPONENTS],
                          .mixes = T->arrays[ARRAY_BOUNCED_MIXES],
                          .light_scales = T->setup.bounced_scales,
                          .rank_starts = T->bounced_starts};
    return T->parts & PART_BOUNCED;
}
