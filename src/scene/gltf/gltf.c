/* glTF 2: its extensions, and its tree of nodes. Each mesh is an object, and so is each node that
 * deforms one. */
#include "scene/gltf/file.h"
#include "scene/mesh/asset.h"

static bool is_supported(const char *extension) {
    static const char *const SUPPORTED[] = {"EXT_mesh_gpu_instancing",
                                            "EXT_meshopt_compression",
                                            "EXT_texture_webp",
                                            "KHR_animation_pointer",
                                            "KHR_draco_mesh_compression",
                                            "KHR_lights_punctual",
                                            "KHR_materials_clearcoat",
                                            "KHR_materials_sheen",
                                            "KHR_materials_emissive_strength",
                                            "KHR_materials_ior",
                                            "KHR_materials_pbrSpecularGlossiness",
                                            "KHR_materials_specular",
                                            "KHR_materials_transmission",
                                            "KHR_materials_unlit",
                                            "KHR_materials_volume",
                                            "KHR_mesh_quantization",
                                            "KHR_texture_transform",
                                            "KHR_xmp_json_ld"};
    for (size_t i = 0; i < COUNT_OF(SUPPORTED); i++)
        if (strcmp(extension, SUPPORTED[i]) == 0)
            return true;
    return false;
}

static bool changes_looks_alone(const char *extension) {
    return strstr(extension, "_materials_") || strstr(extension, "_texture_") ||
           strstr(extension, "_lights_");
}

static const char *text_at(const json_t *list, size_t i) {
    const char *text = json_string_value(json_array_get(list, i));
    return text ? text : "";
}

static bool check_extensions(Gltf *gltf) {
    Asset *asset = gltf->asset;
    const json_t *required = member(gltf->root, "extensionsRequired"),
                 *used = member(gltf->root, "extensionsUsed");
    char lacking[MESSAGE_BYTES / 2] = "";
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = text_at(required, i);
        if (!is_supported(name) && (asset->scene || !changes_looks_alone(name)))
            snprintf(lacking + strlen(lacking), sizeof lacking - strlen(lacking), "%s%s",
                     *lacking ? ", " : "", name);
    }
    for (size_t i = 0; i < json_array_size(used); i++)
        if (!is_supported(text_at(used, i)))
            asset_warn(asset, "the extension %s is not supported, and is ignored",
                       text_at(used, i));
    return !*lacking ||
           asset_fail(asset, LUMAT_ERROR_UNSUPPORTED,
                      "the file requires an extension that is not supported: %s", lacking);
}

static Point point_or(const json_t *array, double fallback) {
    Point point;
    for (size_t k = 0; k < 3; k++)
        point.at[k] = number_or(json_array_get(array, k), fallback);
    return point;
}

static Transform node_transform(const json_t *node) {
    const json_t *matrix = member(node, "matrix");
    if (!matrix)
        return transform_of_parts(point_or(member(node, "scale"), 1),
                                  vector_or(member(node, "rotation"), (Vec3){0, 0, 0, 1}),
                                  point_or(member(node, "translation"), 0));
    Transform result;
    for (size_t row = 0; row < 3; row++)
        for (size_t column = 0; column < 4; column++)
            result.m[row][column] =
                number_or(json_array_get(matrix, 4 * column + row), row == column);
    return result;
}

/* EXT_mesh_gpu_instancing: each instance's transform comes before its node's. */
static bool place_instances(Gltf *gltf, const json_t *attributes, const Transform *node,
                            Object *object) {
    static const char *const NAMES[] = {"SCALE", "ROTATION", "TRANSLATION"};
    Vec3 *values[COUNT_OF(NAMES)] = {0};
    size_t instances = SIZE_MAX, known = 0;
    for (size_t k = 0, count = 0; k < COUNT_OF(NAMES); k++)
        if (member(attributes, NAMES[k])) {
            values[k] = gltf_vectors(gltf, member(attributes, NAMES[k]), &count);
            instances = min_size(instances, count), known++;
        }
    if (known < json_object_size(attributes))
        asset_warn(gltf->asset, "the custom attributes of EXT_mesh_gpu_instancing are ignored");
    for (size_t i = 0; i < (known ? instances : 1) && !gltf->asset->failed; i++) {
        const Transform own = transform_of_parts(point_of(values[0] ? values[0][i] : WHITE),
                                                 values[1] ? values[1][i] : (Vec3){0, 0, 0, 1},
                                                 point_of(values[2] ? values[2][i] : BLACK));
        const Transform to_world = transform_then(&own, node);
        asset_place(gltf->asset, object, &to_world);
    }
    for (size_t k = 0; k < COUNT_OF(NAMES); k++)
        free(values[k]);
    return !gltf->asset->failed;
}

/* What each of the asset's objects is made from. */
typedef struct {
    const json_t *mesh;
    const json_t *node; /* The one that deforms it, or NULL. */
    size_t node_number;
} Source;
typedef LIST(Source) Sources;

static void sources_free(Sources *sources) { free(sources->items); }

static Object *add_object(Gltf *gltf, Sources *sources, Source source) {
    return asset_check(gltf->asset, LIST_PUSH(gltf->asset->ctx, sources, source))
               ? asset_add_object(gltf->asset)
               : NULL;
}

/* A skinned mesh is placed by its joints, and not by its node. */
static bool place_mesh(Gltf *gltf, const json_t *node, size_t number, Sources *sources) {
    const json_t *mesh = gltf_item(gltf, "meshes", member(node, "mesh"));
    if (!mesh)
        return !gltf->asset->failed;
    Object *object = member(node, "skin") || member(node, "weights")
                         ? add_object(gltf, sources, (Source){mesh, node, number})
                         : &gltf->asset->objects.items[gltf_size(gltf, node, "mesh")];
    return object && (member(node, "skin") ||
                      place_instances(
                          gltf, member(extension_of(node, "EXT_mesh_gpu_instancing"), "attributes"),
                          &gltf->to_world[number], object));
}

/* Nodes that share a parent, and wait to be placed. */
typedef struct {
    const json_t *indices;
    Transform to_world;
} Siblings;

static bool place_nodes(Gltf *gltf, const json_t *roots, Sources *sources) {
    Asset *asset = gltf->asset;
    const size_t nodes = json_array_size(member(gltf->root, "nodes"));
    SCOPED_MEMORY Siblings *queue = allocate(asset->ctx, nodes + 1, sizeof(Siblings));
    SCOPED_MEMORY bool *seen = allocate(asset->ctx, nodes, sizeof(bool));
    if (!queue || !seen)
        return asset_check(asset, false);
    for (size_t n = 0; n < nodes; n++) /* A joint may lie outside the scene. */
        gltf->to_world[n] = node_transform(json_array_get(member(gltf->root, "nodes"), n));
    queue[0] = (Siblings){roots, IDENTITY};
    for (size_t next = 0, end = 1; next < end; next++)
        for (size_t i = 0; i < json_array_size(queue[next].indices); i++) {
            const json_t *index = json_array_get(queue[next].indices, i),
                         *node = gltf_item(gltf, "nodes", index);
            if (!node)
                return false;
            const size_t number = (size_t)json_number_value(index);
            if (seen[number])
                return asset_fail(asset, LUMAT_ERROR_FORMAT, "node %zu is in the scene twice",
                                  number);
            seen[number] = true;
            Transform *to_world = &gltf->to_world[number];
            *to_world = transform_then(to_world, &queue[next].to_world);
            queue[end++] = (Siblings){member(node, "children"), *to_world};
            gltf_fittings(gltf, node, to_world);
            if (!place_mesh(gltf, node, number, sources))
                return false;
        }
    return true;
}

/* `known` has each material that was read, without vertex colours and with them. */
static bool add_primitive(Gltf *gltf, const json_t *primitive, const GltfPose *pose,
                          GltfMaterial (*known)[2], Object *object) {
    const json_t *source =
        gltf->asset->scene ? gltf_item(gltf, "materials", member(primitive, "material")) : NULL;
    gltf->asset->has_looks |= member(primitive, "material") != NULL;
    const bool painted = member(member(primitive, "attributes"), "COLOR_0") != NULL;
    GltfMaterial none = {0},
                 *material =
                     source ? &known[gltf_size(gltf, primitive, "material")][painted] : &none;
    if (source && !material->number)
        *material = gltf_material(gltf, source, painted);
    SCOPED(mesh_free) Mesh mesh = {0};
    return gltf_primitive(gltf, primitive, material, pose, &mesh) &&
           asset_add_part(gltf->asset, object, &mesh, material->number);
}

/* Each takes a vertex from the bind pose to the world. For free(). */
static Transform *read_joints(Gltf *gltf, const json_t *skin) {
    const json_t *nodes = member(skin, "joints"), *given = member(skin, "inverseBindMatrices");
    size_t numbers = 0;
    SCOPED_MEMORY float *inverses = given ? gltf_numbers(gltf, given, &numbers) : NULL;
    SCOPED_MEMORY Transform *joints =
        allocate(gltf->asset->ctx, json_array_size(nodes), sizeof(Transform));
    if (given && numbers < 16 * json_array_size(nodes))
        asset_reject(gltf->asset, LUMAT_ERROR_FORMAT,
                     "a skin has fewer inverse bind matrices than joints");
    for (size_t j = 0; joints && j < json_array_size(nodes); j++) {
        if (!gltf_item(gltf, "nodes", json_array_get(nodes, j)) || gltf->asset->failed)
            return NULL;
        Transform inverse = IDENTITY;
        for (size_t i = 0; inverses && i < 12; i++)
            inverse.m[i / 4][i % 4] = inverses[16 * j + i % 4 * 4 + i / 4];
        joints[j] = transform_then(
            &inverse, &gltf->to_world[(size_t)json_number_value(json_array_get(nodes, j))]);
    }
    return asset_check(gltf->asset, joints != NULL) ? TAKE(joints) : NULL;
}

/* Only a mesh that is placed is read. */
static bool read_mesh(Gltf *gltf, const Source *source, GltfMaterial (*known)[2], Object *object) {
    const json_t *json = gltf_item(gltf, "skins", member(source->node, "skin"));
    SCOPED_MEMORY Transform *joints = json ? read_joints(gltf, json) : NULL;
    const Skin skin = {joints, json_array_size(member(json, "joints")),
                       joints ? gltf->to_world[source->node_number] : IDENTITY};
    if (joints) {
        const Transform placement = skin_placement(&skin);
        asset_place(gltf->asset, object, &placement);
    }
    const GltfPose pose = {
        member(member(source->node, "weights") ? source->node : source->mesh, "weights"),
        joints ? &skin : NULL};
    const json_t *primitives = member(source->mesh, "primitives");
    for (size_t p = 0; object->placements.count > 0 && p < json_array_size(primitives); p++)
        if (!add_primitive(gltf, json_array_get(primitives, p), &pose, known, object))
            return false;
    return !gltf->asset->failed;
}

static bool read_meshes(Gltf *gltf, const Sources *sources) {
    Asset *asset = gltf->asset;
    SCOPED_MEMORY GltfMaterial(*known)[2] =
        allocate(asset->ctx, json_array_size(member(gltf->root, "materials")), sizeof *known);
    for (size_t m = 0; known && m < sources->count; m++)
        if (!read_mesh(gltf, &sources->items[m], known, &asset->objects.items[m]))
            return false;
    return asset_check(asset, known != NULL);
}

bool read_gltf(Asset *asset, Bytes bytes) {
    SCOPED(gltf_close) Gltf gltf = {0};
    if (bytes.size > 4 && memcmp(bytes.data, "glTF\1", 5) == 0)
        return read_through_assimp(asset, bytes);
    if (!gltf_open(asset, bytes, &gltf))
        return false;
    if (json_is_object(member(gltf.root, "meshes"))) /* Version 1 names its items. */
        return read_through_assimp(asset, bytes);
    if (!check_extensions(&gltf) || !gltf_animate(&gltf))
        return false;
    SCOPED(sources_free) Sources sources = {0};
    for (size_t m = 0; m < json_array_size(member(gltf.root, "meshes")); m++)
        if (!add_object(&gltf, &sources, (Source){json_array_get(member(gltf.root, "meshes"), m)}))
            return false;
    const json_t *scene = member(gltf.root, "scene")
                              ? gltf_item(&gltf, "scenes", member(gltf.root, "scene"))
                              : json_array_get(member(gltf.root, "scenes"), 0);
    return place_nodes(&gltf, member(scene, "nodes"), &sources) && read_meshes(&gltf, &sources);
}
