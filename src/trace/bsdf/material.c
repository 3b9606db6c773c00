#include "trace/bsdf/material.h"

#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/coat.h"

#include <jansson.h>

static const Material AFTER_FAILURE = {.nodes = 1};

/* A rough coat's table takes a millisecond. A scene's first few are worked out, and any more are
 * interpolated on a grid of the root of alpha and the logarithm of the index. These steps keep them
 * within about 0.002. */
enum { EXACT_COATS = 32, COAT_FLOATS = sizeof(Coat) / sizeof(float) };
static const float ROOT_ALPHA_STEP = 1 / 32.0f, LOG_IOR_STEP = 0.405465f / 12; /* 1.5 is on it. */

static bool fill_between(Context *ctx, Scene *scene, CoatKind kind, float *table);

/* Materials with the same coat share its table. */
static const float *coat_table(Context *ctx, Scene *scene, CoatKind kind, bool is_on_grid) {
    char key[96];
    snprintf(key, sizeof key, "%d %a %a %d %d", kind.distribution, kind.alpha, kind.ior,
             kind.is_lossless, is_on_grid);
    const json_t *known = json_object_get(scene->table_index, key);
    if (known)
        return scene->tables.items[json_integer_value(known)];
    SCOPED_MEMORY float *table = allocate(ctx, 1, sizeof(Coat));
    if (!table || !report_progress(ctx, "Reading materials", 0))
        return NULL;
    scene->coat_count += !is_on_grid;
    if (is_on_grid || kind.distribution == SMOOTH || scene->coat_count <= EXACT_COATS)
        coat_tabulate(kind, (Coat *)table);
    else if (!fill_between(ctx, scene, kind, table))
        return NULL;
    scene->table_index = scene->table_index ? scene->table_index : json_object();
    if (!LIST_PUSH(ctx, &scene->tables, table))
        return NULL;
    json_object_set_new(scene->table_index, key, json_integer((json_int_t)scene->tables.count - 1));
    return TAKE(table);
}

static bool fill_between(Context *ctx, Scene *scene, CoatKind kind, float *table) {
    const float x = sqrtf(kind.alpha) / ROOT_ALPHA_STEP, y = logf(kind.ior) / LOG_IOR_STEP;
    for (int corner = 0; corner < 4; corner++) {
        const float column = floorf(x) + (float)(corner % 2),
                    row = floorf(y) + (corner >= 2 ? 1.0f : 0),
                    weight = (1 - fabsf(x - column)) * (1 - fabsf(y - row));
        kind.alpha = square(column * ROOT_ALPHA_STEP),
        kind.ior = row == 0 ? 1.0001f : expf(row * LOG_IOR_STEP);
        const float *node = weight > 1e-5f ? coat_table(ctx, scene, kind, true) : table;
        for (size_t i = 0; node && weight > 1e-5f && i < COAT_FLOATS; i++)
            table[i] += weight * node[i];
        if (!node)
            return false;
    }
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
    return !model->coat || (kept->table = coat_table(ctx, scene, model->coat(kept), false)) ? kept
                                                                                            : NULL;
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
