/* Keys and skins, whatever the format. A file is posed as it is read. */
#pragma once

#include "scene/mesh/asset.h"

typedef enum { KEYS_STEP, KEYS_LINEAR, KEYS_CUBIC } Interpolation;

/* A cubic key has three values: its tangent in, itself, and its tangent out. */
typedef struct {
    const float *times, *values; /* Times are in seconds, and ascend. */
    size_t keys, width;          /* A value is `width` numbers. There is at least one key. */
    Interpolation interpolation;
    bool is_rotation; /* Its values are quaternions: x, y, z, w. */
} Track;

/* It holds its first and last values outside its keys. */
void track_value(const Track *track, double seconds, double *value);

/* Whether an animation plays in the asset's frame. The keys of `targets` name all that it moves. */
bool animation_plays(Asset *asset, const char *name, struct json_t *targets);

static inline double asset_seconds(const Asset *asset) {
    return seconds_of_frame(asset->opening->opts);
}

/* Scales, turns by a quaternion, and then moves. */
Transform transform_of_parts(Point scale, Vec3 quaternion, Point offset);

typedef struct {
    uint32_t vertex, joint;
    float weight;
} Influence;

typedef struct {
    const Transform *joints; /* Each takes a vertex from the bind pose to the world. */
    size_t joint_count;
    Transform rest; /* That does it for a vertex which no joint moves. */
} Skin;

/* Linear blend skinning. The mesh is left in the world, but measured from skin_placement(). */
bool skin_mesh(Asset *asset, const Skin *skin, const Influence *influences, size_t count,
               Mesh *mesh);
Transform skin_placement(const Skin *skin);
