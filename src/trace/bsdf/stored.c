/* The scene that a stage keeps, made ready for rays. */

#include "scene/archive/archive.h"
#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/material.h"

static const Material *restore_material(Context *ctx, Scene *scene, const Material *stored) {
    Material material = *stored;
    while (material.model < BSDF_MODEL_COUNT &&
           strcmp(BSDFS[material.model]->names[0], material.type) != 0)
        material.model++;
    uint32_t nodes = 1;
    for (size_t i = 0; i < nested_count(&material); i++)
        nodes += material.nested[i]->nodes;
    if (material.model == BSDF_MODEL_COUNT)
        record_failure(ctx, LUMAT_ERROR_FORMAT,
                       "its scene has a material that this lumat does not know");
    else if (nodes > MAX_BSDF_NODES)
        record_failure(ctx, LUMAT_ERROR_FORMAT, "its scene has a material of more than %d bsdfs",
                       MAX_BSDF_NODES);
    else if (!BSDFS[material.model]->is_sound(&material))
        record_failure(ctx, LUMAT_ERROR_FORMAT, "its scene has a %s bsdf with wrong parameters",
                       material.type);
    else
        return material_add(ctx, scene, material);
    return NULL;
}

World *world_unpack(Context *ctx, const char *name, Bytes bytes, bool has_ground) {
    Scene *scene = scene_unpack(ctx, name, bytes, restore_material);
    if (scene && scene->shapes.count > 0 && has_ground)
        scene->ground = scene->shapes.items[scene->shapes.count - 1].material;
    return world_new(ctx, scene);
}
