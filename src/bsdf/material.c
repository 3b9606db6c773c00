#include "bsdf/material.h"

#include "bsdf/bsdf.h"

static const Material AFTER_FAILURE = {.nodes = 1};

static bool same_numbers(const Material *a, const Material *b) {
    bool same = a->model == b->model;
    for (size_t i = 0; i < MATERIAL_NUMBERS; i++)
        same &= a->numbers[i] == b->numbers[i];
    return same;
}

/* Tables are slow to make, so materials with the same numbers share them. */
static bool find_table(Context *ctx, Scene *scene, Material *material) {
    for (size_t i = 0; i < scene->tabulated.count && !material->table; i++)
        if (same_numbers(scene->tabulated.items[i], material))
            material->table = scene->tabulated.items[i]->table;
    if (material->table)
        return true;
    const BsdfModel *model = BSDFS[material->model];
    SCOPED_MEMORY float *table = allocate(ctx, model->table_size, sizeof(float));
    if (!table || !LIST_PUSH(ctx, &scene->tabulated, material))
        return false;
    model->tabulate(material, table);
    material->table = TAKE(table);
    return true;
}

const Material *material_add(Context *ctx, Scene *scene, Material material) {
    const BsdfModel *model = BSDFS[material.model];
    material.index = (uint32_t)scene->materials.count;
    material.type = model->names[0];
    material.nodes = 1;
    material.flags = model->flags ? model->flags(&material) : 0;
    for (size_t i = 0; i < MATERIAL_TEXTURES; i++)
        if (texture_varies(material.textures[i]) || material.flags & BSDF_NEEDS_TANGENTS)
            material.flags |= BSDF_TEXTURED;
    for (size_t i = 0; i < MATERIAL_NESTED && material.nested[i]; i++) {
        material.flags |= material.nested[i]->flags;
        material.nodes += material.nested[i]->nodes;
    }
    if (material.nodes > MAX_BSDF_NODES) {
        record_failure(ctx, LUMAT_ERROR_LIMIT, "a material is made of more than %d bsdfs",
                       MAX_BSDF_NODES);
        return NULL;
    }
    Material *kept = allocate(ctx, 1, sizeof(Material));
    if (!kept || !LIST_PUSH(ctx, &scene->materials, kept)) {
        free(kept);
        return NULL;
    }
    *kept = material;
    return !model->tabulate || find_table(ctx, scene, kept) ? kept : NULL;
}

static const Material *added(Loader *loader, const Element *at, Material material) {
    if (loader->failed)
        return &AFTER_FAILURE;
    const Material *kept = material_add(loader->ctx, loader->scene, material);
    return succeeded(loader, at, kept != NULL) ? kept : &AFTER_FAILURE;
}

const Material *read_bsdf(Loader *loader, Element *plugin) {
    if (plugin->built)
        return plugin->built;
    if (!enter_plugin(loader, plugin))
        return &AFTER_FAILURE;
    Material material = {0};
    TypeNames known = {""};
    while (material.model < BSDF_MODEL_COUNT &&
           !has_any_type(plugin, BSDFS[material.model]->names, &known))
        material.model++;
    if (material.model < BSDF_MODEL_COUNT)
        BSDFS[material.model]->read(loader, plugin, &material);
    else
        reject_type(loader, plugin, known.text);
    leave_plugin(loader, plugin);
    plugin->built = (void *)added(loader, plugin, material);
    return plugin->built;
}

const Material *read_nested_bsdf(Loader *loader, const Element *wrapper) {
    Element *inner = next_nested(loader, wrapper, "bsdf");
    if (!inner)
        reject(loader, wrapper, LUMAT_ERROR_FORMAT, "this bsdf needs another inside it");
    return inner ? read_bsdf(loader, inner) : &AFTER_FAILURE;
}

const Material *read_weighed_bsdf(Loader *loader, const Element *wrapper) {
    const Material *inner = read_nested_bsdf(loader, wrapper);
    if (inner->flags & BSDF_WALKS)
        reject(loader, wrapper, LUMAT_ERROR_UNSUPPORTED,
               "a subsurface bsdf can be inside a normalmap or a bumpmap only");
    return inner;
}

const Material *default_bsdf(Loader *loader, const Element *at, float albedo) {
    return added(loader, at,
                 (Material){BSDF_DIFFUSE, {constant_texture(loader, at, splat3(albedo))}});
}
