#include "transport/stage/stage.h"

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

/* Every array of a part. The ragged ones have this many items. */
static bool read_part(Context *ctx, const Container *container, unsigned part, uint64_t items,
                      StageTransport *T) {
    T->parts |= part;
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++) {
        if (TILE_ARRAYS[id].part != part)
            continue;
        const uint64_t own = TILE_ARRAYS[id].is_ragged ? items : T->stored_count;
        T->arrays[id] = container_unverified_array(
            ctx, container, TILE_ARRAYS[id].name, tile_array_shape(id, own, T->setup.lights), NULL);
        if (!T->arrays[id])
            return false;
    }
    return true;
}

/* `first` is the form's first row. */
static bool read_low_rank(Context *ctx, const Container *container, TileArrayId first,
                          StageTransport *T, const float **light_scales) {
    const TileArray *mixes = &TILE_ARRAYS[first + 2];
    const uint64_t stored = T->stored_count, lights = T->setup.lights;
    const uint64_t *starts = T->starts[first] = T->starts[first + 1] = T->starts[first + 2] =
        container_array(ctx, container, mixes->starts, SHAPE(TYPE_U64, stored + 1), NULL);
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
    return read_low_rank(ctx, container, ARRAY_COMPONENTS, T, &T->light_scales) &&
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
        container_unverified_array(ctx, container, "scene", SHAPE(TYPE_U8, ANY_LENGTH), &size);
    T->setup.scene = (Bytes){scene, size};
    T->setup.has_subsurface = container_has(container, TILE_ARRAYS[ARRAY_RETURNED].name);
    if (T->setup.has_subsurface && !read_part(ctx, container, PART_SUBSURFACE, T->stored_count, T))
        return false;
    return scene && (size > 0 || fail_damaged(ctx, container, "its scene is empty")) &&
           read_low_rank(ctx, container, ARRAY_BOUNCED_COMPONENTS, T, &T->setup.bounced_scales);
}

static bool read_ground(Context *ctx, const Container *container, StageTransport *T) {
    json_auto_t *albedo = container_json(container, "ground_albedo");
    for (size_t c = 0; c < 3; c++) {
        const json_t *value = json_array_get(albedo, c);
        if (!json_is_number(value) || json_number_value(value) < 0 || json_number_value(value) > 1)
            return fail_damaged(ctx, container, "its ground's albedo is missing or impossible");
        T->setup.ground_albedo[c] = (float)json_number_value(value);
    }
    return read_part(ctx, container, PART_GROUND, T->stored_count, T);
}

static bool read_passes(Context *ctx, const Container *container, StageTransport *T) {
    StageSetup *setup = &T->setup;
    if (container_has(container, TILE_ARRAYS[pass_array(PASS_DIFFUSE, false)].name))
        setup->passes |= LOBE_PASSES;
    if (container_has(container, TILE_ARRAYS[ARRAY_GROUND].name) ||
        *container_text(container, "ground_albedo"))
        setup->passes |= 1 << PASS_GROUND;
    for (Pass pass = PASS_DIFFUSE; pass < PASS_COUNT; pass++)
        for (int bounced = 0; has_pass(setup, pass) && bounced <= (setup->scene.size > 0);
             bounced++)
            if (!read_low_rank(ctx, container, pass_array(pass, bounced), T,
                               &setup->bounced_scales))
                return false;
    return !has_pass(setup, PASS_GROUND) || read_ground(ctx, container, T);
}

static bool read_fine_pass(Context *ctx, const Container *container, Pass pass, StageTransport *T) {
    const TileArrayId id = ARRAY_FINE + pass;
    const size_t stored = T->stored_count;
    const uint64_t *starts = T->starts[id] =
        container_array(ctx, container, TILE_ARRAYS[id].starts, SHAPE(TYPE_U64, stored + 1), NULL);
    for (size_t k = 0; starts && k < stored; k++)
        if (starts[k + 1] < starts[k])
            return fail_damaged(ctx, container, "its fine dome's tiles are out of order");
    return starts && read_part(ctx, container, TILE_ARRAYS[id].part, starts[stored], T);
}

static bool read_fine(Context *ctx, const Container *container, StageTransport *T) {
    StageSetup *setup = &T->setup;
    setup->has_fine = container_has(container, TILE_ARRAYS[ARRAY_FINE].name);
    uint32_t level = FINE_LIGHTS;
    while (level > setup->lights && level > 12)
        level = coarser_level(level);
    if (setup->has_fine && (setup->scene.size == 0 || level != setup->lights))
        return fail_damaged(ctx, container, "its fine dome does not suit the rest of it");
    for (Pass pass = PASS_ALL; setup->has_fine && pass < PASS_COUNT; pass++)
        if ((pass == PASS_ALL || has_pass(setup, pass)) && !read_fine_pass(ctx, container, pass, T))
            return false;
    return true;
}

unsigned parts_of_setup(const StageSetup *setup) {
    const bool has_scene = setup->scene.size > 0;
    unsigned parts = PART_COMMON | (has_scene ? PART_BOUNCED : 0) |
                     (setup->has_subsurface ? PART_SUBSURFACE : 0) |
                     (has_pass(setup, PASS_GROUND) ? PART_GROUND : 0);
    for (Pass pass = PASS_DIFFUSE; pass < PASS_COUNT; pass++)
        if (has_pass(setup, pass))
            parts |= pass_part(pass, false) | pass_part(pass, has_scene);
    return parts | (setup->has_fine ? PART_FINE * (1 | setup->passes) : 0);
}

bool stage_read(Context *ctx, const Container *container, StageTransport *T) {
    *T = (StageTransport){.file = container};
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
        !read_scene(ctx, container, T) || !read_passes(ctx, container, T) ||
        !read_fine(ctx, container, T))
        return false;
    T->planes = T->arrays[ARRAY_PLANES];
    T->scales = T->arrays[T->planes ? ARRAY_SCALES : ARRAY_COMPONENT_SCALES];
    T->alpha = T->arrays[ARRAY_ALPHA];
    T->components = T->arrays[ARRAY_COMPONENTS];
    T->mixes = T->arrays[ARRAY_MIXES];
    T->rank_starts = T->starts[ARRAY_MIXES];
    return true;
}

Bytes stage_tile_entry(const StageTransport *T, size_t k, TileArrayId id) {
    const size_t item = tile_item_bytes(id, T->setup.lights);
    const uint8_t *array = T->arrays[id];
    if (!TILE_ARRAYS[id].is_ragged)
        return (Bytes){array + k * item, item};
    const uint64_t *starts = T->starts[id];
    return (Bytes){array + starts[k] * item, (starts[k + 1] - starts[k]) * item};
}

bool stage_verify(Context *ctx, const StageTransport *T, unsigned parts) {
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++)
        if (TILE_ARRAYS[id].part & parts & T->parts &&
            !container_verify_array(ctx, T->file, TILE_ARRAYS[id].name))
            return false;
    return true;
}

bool stage_pass(Context *ctx, const StageTransport *T, Pass pass, bool bounced,
                StageTransport *form) {
    *form = *T;
    if (pass == PASS_ALL && !bounced)
        return stage_verify(ctx, T, MAIN_PARTS);
    const TileArrayId first =
        pass == PASS_ALL ? ARRAY_BOUNCED_COMPONENTS : pass_array(pass, bounced);
    form->planes = NULL;
    form->components = T->arrays[first];
    form->scales = T->arrays[first + 1];
    form->mixes = T->arrays[first + 2];
    form->light_scales = T->setup.bounced_scales;
    form->rank_starts = T->starts[first];
    return stage_verify(ctx, T, TILE_ARRAYS[first].part);
}

size_t first_stored(const StageTransport *T, size_t tile) {
    size_t low = 0, high = T->stored_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (T->tile_ids[middle] < tile)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void stage_forget(const StageTransport *T) {
    if (T->stored_count == 0)
        return;
    const size_t bytes = T->mixes ? T->rank_starts[T->stored_count] * TILE_VALUES
                                  : T->stored_count * T->setup.lights * sizeof(Half[TILE_VALUES]);
    file_forget((Bytes){tile_planes(T, 0).values, bytes});
}

StageSetup stage_of_dome(const Dome *dome, Pinhole camera, Provenance provenance) {
    return (StageSetup){.camera = camera,
                        .provenance = provenance,
                        .lights = dome->lights,
                        .triangle_count = dome->triangle_count,
                        .directions = dome->directions,
                        .triangles = dome->triangles};
}
