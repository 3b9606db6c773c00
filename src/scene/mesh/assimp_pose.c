/* Assimp's animations, bones and morph targets, as the tracks and skins that every format has. */
#include "scene/mesh/assimp.h"

#include <assimp/cimport.h>
#include <assimp/version.h>
#include <jansson.h>

void posed_free(Posed *posed) {
    free(posed->nodes.items);
    json_decref(posed->places);
}

PosedNode *posed_node(const Posed *posed, const char *name) {
    const json_t *place = json_object_get(posed->places, name);
    return place ? &posed->nodes.items[json_integer_value(place)] : NULL;
}

static bool list_nodes(Posed *posed, const struct aiNode *root, const Transform *own) {
    Context *ctx = posed->asset->ctx;
    bool ok = LIST_PUSH(ctx, &posed->nodes, (PosedNode){root, 0, *own});
    for (uint32_t n = 0; ok && n < posed->nodes.count; n++) {
        const struct aiNode *node = posed->nodes.items[n].node;
        if (!posed_node(posed, node->mName.data))
            json_object_set_new_nocheck(posed->places, node->mName.data, json_integer(n));
        for (unsigned c = 0; ok && c < node->mNumChildren; c++)
            ok = LIST_PUSH(ctx, &posed->nodes,
                           (PosedNode){node->mChildren[c], n,
                                       transform_of(&node->mChildren[c]->mTransformation)});
    }
    return asset_check(posed->asset, ok);
}

/* Keys as they are gathered. Declare it SCOPED(keys_free). */
typedef struct {
    Asset *asset;
    double ticks_per_second, start; /* That is in seconds. */
    LIST(float) times;
    LIST(Vec3) values;
} Keys;

static void keys_free(Keys *keys) {
    free(keys->times.items);
    free(keys->values.items);
}

static void add_key(Keys *keys, double ticks, Vec3 value) {
    Context *ctx = keys->asset->ctx;
    asset_check(keys->asset, LIST_PUSH(ctx, &keys->times,
                                       (float)(keys->start + ticks / keys->ticks_per_second)) &&
                                 LIST_PUSH(ctx, &keys->values, value));
}

/* It leaves the keys empty. */
static Vec3 take_value(Keys *keys, bool is_rotation, Vec3 fallback) {
    const size_t count = keys->asset->failed ? 0 : keys->times.count;
    keys->times.count = keys->values.count = 0;
    if (count == 0)
        return fallback;
    double value[4];
    track_value(&(Track){keys->times.items, (const float *)keys->values.items, count, 4,
                         KEYS_LINEAR, is_rotation},
                asset_seconds(keys->asset), value);
    return (Vec3){(float)value[0], (float)value[1], (float)value[2], (float)value[3]};
}

static Point vector_now(Keys *keys, const struct aiVectorKey *given, unsigned count,
                        Vec3 fallback) {
    for (unsigned k = 0; k < count; k++)
        add_key(keys, given[k].mTime, to_vector(given[k].mValue));
    return point_of(take_value(keys, false, fallback));
}

static Transform transform_now(Keys *keys, const struct aiNodeAnim *channel) {
    for (unsigned k = 0; k < channel->mNumRotationKeys; k++) {
        const struct aiQuaternion q = channel->mRotationKeys[k].mValue;
        add_key(keys, channel->mRotationKeys[k].mTime, (Vec3){q.x, q.y, q.z, q.w});
    }
    const Vec3 turn = take_value(keys, true, (Vec3){0, 0, 0, 1});
    const Point scale = vector_now(keys, channel->mScalingKeys, channel->mNumScalingKeys, WHITE);
    return transform_of_parts(
        scale, turn, vector_now(keys, channel->mPositionKeys, channel->mNumPositionKeys, BLACK));
}

/* A morph's channel has its node's name, and in FBX a * and a number after that. */
static PosedNode *morphed_node(const Posed *posed, struct aiString name) {
    char *star = posed_node(posed, name.data) ? NULL : strrchr(name.data, '*');
    if (star)
        *star = '\0';
    return posed_node(posed, name.data);
}

static bool plays(Asset *asset, const struct aiAnimation *animation) {
    json_auto_t *targets = json_object();
    for (unsigned c = 0; c < animation->mNumChannels; c++)
        json_object_set_nocheck(targets, animation->mChannels[c]->mNodeName.data, json_true());
    for (unsigned c = 0; c < animation->mNumMorphMeshChannels; c++)
        json_object_set_nocheck(targets, animation->mMorphMeshChannels[c]->mName.data, json_true());
    return animation_plays(asset, animation->mName.data, targets);
}

static Bytes after(Bytes bytes, const void *mark, size_t size) {
    const uint8_t *found = bytes.size > 0 ? memmem(bytes.data, bytes.size, mark, size) : NULL;
    return found ? (Bytes){found + size, (size_t)(bytes.data + bytes.size - found) - size}
                 : (Bytes){0};
}
#define AFTER(bytes, literal) after(bytes, literal, sizeof(literal) - 1)

/* Assimp moves the keys of an FBX take to start at 0, and does not say by how much. That is
 * the property LocalStart, just after the take's name. This gives it in seconds. */
static double start_of_take(Bytes file, const char *name) {
    enum { PROPERTIES_BYTES = 400 };
    static const double TICKS_PER_SECOND = 46186158000;
    const bool is_binary = has_signature(file, "Kaydara FBX Binary");
    char mark[sizeof(struct aiString) + 16];
    const int size = is_binary ? snprintf(mark, sizeof mark, "%s%c\1AnimStack", name, 0)
                               : snprintf(mark, sizeof mark, "AnimStack::%s\"", name);
    Bytes take = after(file, mark, (size_t)size);
    take.size = min_size(take.size, PROPERTIES_BYTES);
    const Bytes property = AFTER(take, "LocalStart"),
                number = is_binary ? AFTER(property, "\0\0\0\0L") : AFTER(property, "\"\",");
    char digits[24] = "";
    if (number.size < sizeof digits)
        return 0;
    int64_t ticks;
    memcpy(&ticks, number.data, sizeof ticks), memcpy(digits, number.data, sizeof digits - 1);
    return (double)(is_binary ? ticks : strtoll(digits, NULL, 10)) / TICKS_PER_SECOND;
}

static void play(Posed *posed, const struct aiAnimation *animation, Bytes file) {
    enum { USUAL_TICKS_PER_SECOND = 25 };
    SCOPED(keys_free)
    Keys keys = {
        posed->asset,
        animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : USUAL_TICKS_PER_SECOND,
        has_extension(posed->asset->path, ".fbx") ? start_of_take(file, animation->mName.data) : 0};
    for (unsigned c = 0; c < animation->mNumChannels; c++) {
        PosedNode *node = posed_node(posed, animation->mChannels[c]->mNodeName.data);
        if (node)
            node->own = transform_now(&keys, animation->mChannels[c]);
    }
    for (unsigned c = 0; c < animation->mNumMorphMeshChannels; c++) {
        PosedNode *node = morphed_node(posed, animation->mMorphMeshChannels[c]->mName);
        if (node)
            node->morphing = animation->mMorphMeshChannels[c],
            node->ticks_per_second = keys.ticks_per_second, node->start = keys.start;
    }
}

bool assimp_pose(Asset *asset, Bytes file, const struct aiScene *imported, const Transform *root,
                 Posed *posed) {
    *posed = (Posed){asset, .places = json_object()};
    if (!list_nodes(posed, imported->mRootNode, root))
        return false;
    for (unsigned a = 0; a < imported->mNumAnimations; a++)
        if (plays(asset, imported->mAnimations[a]))
            play(posed, imported->mAnimations[a], file);
    PosedNode *nodes = posed->nodes.items;
    for (size_t n = 0; n < posed->nodes.count; n++)
        nodes[n].to_world =
            n == 0 ? nodes[n].own : transform_then(&nodes[n].own, &nodes[nodes[n].parent].to_world);
    return !asset->failed;
}

static float weight_now(Asset *asset, const PosedNode *node, unsigned target) {
    SCOPED(keys_free) Keys keys = {asset, node->ticks_per_second, node->start};
    for (unsigned k = 0; k < node->morphing->mNumKeys; k++) {
        const struct aiMeshMorphKey *key = &node->morphing->mKeys[k];
        for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
            if (key->mValues[i] == target)
                add_key(&keys, key->mTime, splat3((float)key->mWeights[i]));
    }
    return take_value(&keys, false, BLACK)[0];
}

/* Assimp's targets have whole values, and not offsets. */
static void morph_towards(Vec3 *values, const struct aiVector3D *target,
                          const struct aiVector3D *rest, size_t count, float weight) {
    for (size_t v = 0; values && target && rest && v < count; v++)
        values[v] += weight * (to_vector(target[v]) - to_vector(rest[v]));
}

/* A bone's offset should start from the mesh's own space. In an FBX file, Assimp 5.4 starts it from
 * the mesh's parent's own transform instead. This takes the one to the other. */
static Transform before_offset(const Asset *asset, const struct aiNode *node) {
    if (aiGetVersionMajor() != 5 || aiGetVersionMinor() != 4 || !has_extension(asset->path, ".fbx"))
        return IDENTITY;
    const struct aiNode *parent = node->mParent;
    while (parent && strncmp(parent->mName.data, node->mName.data, node->mName.length) == 0 &&
           strstr(parent->mName.data, "$AssimpFbx$")) /* Those are the mesh's own pivots. */
        parent = parent->mParent;
    struct aiMatrix4x4 back = (parent ? parent : node)->mTransformation;
    aiMatrix4Inverse(&back);
    Transform whole = IDENTITY;
    for (; node; node = node->mParent) {
        const Transform own = transform_of(&node->mTransformation);
        whole = transform_then(&whole, &own);
    }
    const Transform last = transform_of(&back);
    return transform_then(&whole, &last);
}

static bool apply_bones(const Posed *posed, const PosedNode *node, const struct aiMesh *source,
                        Mesh *mesh, Transform *placement) {
    Asset *asset = posed->asset;
    size_t count = 0;
    for (unsigned b = 0; b < source->mNumBones; b++)
        count += source->mBones[b]->mNumWeights;
    SCOPED_MEMORY Transform *joints = allocate(asset->ctx, source->mNumBones, sizeof(Transform));
    SCOPED_MEMORY Influence *influences = allocate(asset->ctx, count, sizeof(Influence));
    if (!joints || !influences)
        return asset_check(asset, false);
    Influence *next = influences;
    const Transform before = before_offset(asset, node->node);
    for (unsigned b = 0; b < source->mNumBones; b++) {
        const struct aiBone *bone = source->mBones[b];
        const PosedNode *own = posed_node(posed, bone->mName.data);
        const Transform offset = transform_of(&bone->mOffsetMatrix),
                        inverse_bind = transform_then(&before, &offset);
        joints[b] = own ? transform_then(&inverse_bind, &own->to_world) : node->to_world;
        for (unsigned k = 0; k < bone->mNumWeights; k++)
            *next++ = (Influence){bone->mWeights[k].mVertexId, b, bone->mWeights[k].mWeight};
    }
    const Skin skin = {joints, source->mNumBones, node->to_world};
    *placement = skin_placement(&skin);
    return skin_mesh(asset, &skin, influences, count, mesh);
}

bool assimp_deform(const Posed *posed, const PosedNode *node, const struct aiMesh *source,
                   Mesh *mesh, Transform *placement) {
    for (unsigned t = 0; node->morphing && t < source->mNumAnimMeshes; t++) {
        const struct aiAnimMesh *target = source->mAnimMeshes[t];
        const float weight = weight_now(posed->asset, node, t);
        const size_t count = weight == 0 ? 0 : min_size(target->mNumVertices, mesh->vertex_count);
        morph_towards(mesh->positions, target->mVertices, source->mVertices, count, weight);
        morph_towards(mesh->normals, target->mNormals, source->mNormals, count, weight);
    }
    *placement = node->to_world;
    return source->mNumBones == 0 ? !posed->asset->failed
                                  : apply_bones(posed, node, source, mesh, placement);
}
