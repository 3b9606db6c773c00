/* glTF's primitives. */

#include "scene/gltf/draco.h"
#include "scene/gltf/file.h"
#include "scene/mesh/asset.h"

enum { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN };

typedef struct {
    Gltf *gltf;
    const json_t *json;
    const json_t *compression;
    const GltfPose *pose;
    DracoMesh *draco;
    size_t vertices;
} Primitive;

static void primitive_close(Primitive *primitive) { draco_release(&primitive->draco); }

static bool check_count(const Primitive *primitive, const char *name, size_t count) {
    return count >= primitive->vertices ||
           asset_fail(primitive->gltf->asset, LUMAT_ERROR_FORMAT,
                      "a primitive has %zu vertices, but %zu values of %s", primitive->vertices,
                      count, name);
}

static bool add_morphs(const Primitive *primitive, const char *name, Vec3 *values) {
    const json_t *targets = member(primitive->json, "targets");
    for (size_t t = 0; t < json_array_size(targets); t++) {
        const json_t *index = member(json_array_get(targets, t), name);
        const float weight = (float)number_or(json_array_get(primitive->pose->weights, t), 0);
        if (!index || weight == 0)
            continue;
        size_t count = 0;
        SCOPED_MEMORY Vec3 *offsets = gltf_vectors(primitive->gltf, index, &count);
        if (!offsets || !check_count(primitive, name, count))
            return false;
        for (size_t v = 0; v < primitive->vertices; v++)
            values[v] += weight * WHITE * offsets[v];
    }
    return true;
}

/* NULL if the primitive has none of this name. For free(). */
static Vec3 *read_attribute(const Primitive *primitive, const char *name) {
    Gltf *gltf = primitive->gltf;
    const json_t *index = member(member(primitive->json, "attributes"), name);
    const json_t *compressed = member(primitive->compression, "attributes");
    if (!index || gltf->asset->failed)
        return NULL;
    size_t count = primitive->vertices;
    SCOPED_MEMORY Vec3 *values = member(compressed, name)
                                     ? allocate(gltf->asset->ctx, count, sizeof(Vec3))
                                     : gltf_vectors(gltf, index, &count);
    if (!asset_check(gltf->asset, values != NULL) || !values)
        return NULL;
    if (member(compressed, name) &&
        !draco_attribute(primitive->draco, (uint32_t)gltf_size(gltf, compressed, name),
                         json_is_true(member(gltf_item(gltf, "accessors", index), "normalized")),
                         (float *)values))
        count = 0;
    return check_count(primitive, name, count) && add_morphs(primitive, name, values) ? TAKE(values)
                                                                                      : NULL;
}

/* Where corner `k` of triangle `t` is in the list of indices. */
static size_t place_of(double mode, size_t t, size_t k) {
    if (mode == TRIANGLE_STRIP)
        return t + (t % 2 && k ? 3 - k : k);
    if (mode == TRIANGLE_FAN)
        return k == 2 ? 0 : t + k + 1;
    return 3 * t + k;
}

/* Leaves the positions to be read. */
static bool read_triangles(Primitive *primitive, double mode, Mesh *mesh) {
    Gltf *gltf = primitive->gltf;
    const json_t *positions = member(member(primitive->json, "attributes"), "POSITION");
    const json_t *index = member(primitive->json, "indices");
    size_t count = primitive->vertices =
        gltf_size(gltf, gltf_item(gltf, "accessors", positions), "count");
    SCOPED_MEMORY uint32_t *indices = index ? gltf_indices(gltf, index, &count) : NULL;
    const size_t triangles = mode == TRIANGLES ? count / 3 : count - min_size(count, 2);
    if (!asset_check_triangles(gltf->asset, (double)triangles) || gltf->asset->failed ||
        !asset_check(gltf->asset, mesh_new(gltf->asset->ctx, 0, (uint32_t)triangles, 0, mesh)))
        return false;
    for (size_t c = 0; c < 3 * triangles; c++) {
        const size_t place = place_of(mode, c / 3, c % 3);
        mesh->corners[c] = indices ? indices[place] : (uint32_t)place;
    }
    return true;
}

static bool decompress_triangles(Primitive *primitive, Mesh *mesh) {
    Asset *asset = primitive->gltf->asset;
    const Bytes bytes = gltf_view(primitive->gltf, member(primitive->compression, "bufferView"));
    uint32_t vertices = 0, triangles = 0;
    primitive->draco = bytes.data ? draco_decode(asset->ctx, bytes, &vertices, &triangles) : NULL;
    primitive->vertices = vertices;
    if (!asset_check(asset, primitive->draco != NULL) || !asset_check_triangles(asset, triangles) ||
        !asset_check(asset, mesh_new(asset->ctx, 0, triangles, 0, mesh)))
        return false;
    draco_corners(primitive->draco, mesh->corners);
    return true;
}

static Vec3 *read_uv_set(const Primitive *primitive, uint32_t set) {
    const AttributeName name = uv_set_name(set);
    Vec3 *uvs = read_attribute(primitive, name.text);
    if (!uvs)
        asset_warn(primitive->gltf->asset, "a primitive lacks the %s that its material needs",
                   name.text);
    return uvs;
}

static bool read_uvs(const Primitive *primitive, const GltfMaterial *material, Mesh *mesh) {
    Asset *asset = primitive->gltf->asset;
    SCOPED_MEMORY Vec3 *own = material->has_maps ? read_uv_set(primitive, material->uv_set)
                                                 : read_attribute(primitive, "TEXCOORD_0");
    if (own || material->has_maps) {
        mesh->uvs = allocate(asset->ctx, mesh->vertex_count, sizeof(Vec2));
        asset_check(asset, mesh->uvs != NULL);
    }
    for (size_t v = 0; own && mesh->uvs && v < mesh->vertex_count; v++)
        mesh->uvs[v] = (Vec2){own[v][X], own[v][Y]};
    for (uint32_t set = 0; set < UV_SETS; set++) {
        SCOPED_MEMORY Vec3 *other =
            material->other_sets >> set & 1 ? read_uv_set(primitive, set) : NULL;
        if (other)
            asset_check(asset, LIST_PUSH(asset->ctx, &mesh->attributes,
                                         (MeshAttribute){uv_set_name(set), false, TAKE(other)}));
    }
    return !asset->failed;
}

/* A primitive without normals is flat, and its tangents do not count. */
static void read_normals(const Primitive *primitive, Mesh *mesh) {
    mesh->normals = read_attribute(primitive, "NORMAL");
    for (size_t v = 0; mesh->normals && v < mesh->vertex_count; v++)
        if (length(mesh->normals[v]) > 0)
            mesh->normals[v] = normalize(mesh->normals[v]);
    mesh->tangents = mesh->normals && primitive->gltf->asset->scene
                         ? read_attribute(primitive, "TANGENT")
                         : NULL;
}

/* Each pair of attributes gives a vertex four more joints. */
static bool apply_skin(const Primitive *primitive, Mesh *mesh) {
    Asset *asset = primitive->gltf->asset;
    SCOPED_MEMORY Influence *influences = NULL;
    size_t count = 0;
    for (unsigned set = 0;; set++) {
        char names[2][32];
        snprintf(names[0], sizeof names[0], "JOINTS_%u", set);
        snprintf(names[1], sizeof names[1], "WEIGHTS_%u", set);
        SCOPED_MEMORY Vec3 *joints = read_attribute(primitive, names[0]);
        SCOPED_MEMORY Vec3 *weights = read_attribute(primitive, names[1]);
        if (!joints || !weights)
            return !asset->failed &&
                   skin_mesh(asset, primitive->pose->skin, influences, count, mesh);
        if (!reallocate(asset->ctx, &influences, count + 4 * (size_t)mesh->vertex_count,
                        sizeof(Influence)))
            return asset_check(asset, false);
        for (uint32_t v = 0; v < mesh->vertex_count; v++)
            for (size_t k = 0; k < 4; k++)
                influences[count++] = (Influence){
                    v,
                    joints[v][k] >= 0 && joints[v][k] < 1e9f ? (uint32_t)joints[v][k] : UINT32_MAX,
                    weights[v][k]};
    }
}

bool gltf_primitive(Gltf *gltf, const json_t *json, const GltfMaterial *material,
                    const GltfPose *pose, Mesh *mesh) {
    Asset *asset = gltf->asset;
    SCOPED(primitive_close)
    Primitive primitive = {gltf, json, extension_of(json, "KHR_draco_mesh_compression"), pose};
    const double mode = number_or(member(json, "mode"), TRIANGLES);
    if (mode != TRIANGLES && mode != TRIANGLE_STRIP && mode != TRIANGLE_FAN) {
        asset_warn(asset, LINES_ARE_LEFT_OUT);
        return true;
    }
    if (!member(member(json, "attributes"), "POSITION")) {
        asset_warn(asset, "a primitive without positions is left out");
        return true;
    }
    if (!(primitive.compression ? decompress_triangles(&primitive, mesh)
                                : read_triangles(&primitive, mode, mesh)))
        return false;
    for (size_t c = 0; c < 3 * (size_t)mesh->triangle_count; c++)
        if (mesh->corners[c] >= primitive.vertices)
            return asset_fail(asset, LUMAT_ERROR_FORMAT,
                              "a primitive of %zu vertices has the index %u", primitive.vertices,
                              mesh->corners[c]);
    free(mesh->positions);
    mesh->positions = read_attribute(&primitive, "POSITION");
    if (!mesh->positions)
        return false;
    mesh->vertex_count = (uint32_t)primitive.vertices;
    read_normals(&primitive, mesh);
    mesh->colours = read_attribute(&primitive, "COLOR_0");
    return read_uvs(&primitive, material, mesh) && (!pose->skin || apply_skin(&primitive, mesh));
}
