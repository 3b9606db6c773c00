#include "scene/mesh/pose.h"

#include "scene/mesh/weld.h"

#include <jansson.h>

static size_t last_key_until(const Track *track, float seconds) {
    size_t first = 0;
    for (size_t count = track->keys; count > 1; count -= count / 2)
        first += track->times[first + count / 2] <= seconds ? count / 2 : 0;
    return first;
}

/* The weights of two quaternions, along the shorter arc between them. */
static void slerp_weights(const float *a, const float *b, double t, double weights[2]) {
    double cosine = 0;
    for (size_t k = 0; k < 4; k++)
        cosine += (double)a[k] * b[k];
    const double angle = acos(fmin(fabs(cosine), 1));
    if (angle > 1e-3)
        weights[0] = sin((1 - t) * angle) / sin(angle), weights[1] = sin(t * angle) / sin(angle);
    weights[1] = copysign(weights[1], cosine);
}

/* A frame's time is rounded as a key's was, so that it falls on a step and not just before. */
void track_value(const Track *track, double seconds, double *value) {
    const float now = (float)seconds, late = (float)(seconds * (1 + 1e-6));
    const size_t width = track->width, per_key = track->interpolation == KEYS_CUBIC ? 3 : 1,
                 key = last_key_until(track, late), next = min_size(key + 1, track->keys - 1);
    const float *a = track->values + (key * per_key + per_key / 2) * width,
                *b = track->values + (next * per_key + per_key / 2) * width;
    const double span = track->times[next] - track->times[key],
                 t = span > 0 && track->interpolation != KEYS_STEP
                         ? fmax((now - track->times[key]) / span, 0)
                         : 0;
    double weights[] = {1 - t, t};
    if (track->interpolation == KEYS_CUBIC)
        weights[1] = t * t * (3 - 2 * t), weights[0] = 1 - weights[1];
    else if (track->is_rotation)
        slerp_weights(a, b, t, weights);
    for (size_t k = 0; k < width; k++) {
        value[k] =
            a[k] == b[k] && !track->is_rotation ? a[k] : weights[0] * a[k] + weights[1] * b[k];
        if (track->interpolation == KEYS_CUBIC)
            value[k] += span * t * (1 - t) * ((1 - t) * (a + width)[k] - t * (b - width)[k]);
    }
    bool is_held = track->is_rotation && track->interpolation != KEYS_CUBIC;
    for (size_t k = 0; is_held && k < width; k++)
        is_held = a[k] == b[k];
    for (size_t k = 0; is_held && k < width; k++) /* To the bit, so that its frames are the same. */
        value[k] = a[k];
}

bool animation_plays(Asset *asset, const char *name, json_t *targets) {
    Opening *opening = asset->opening;
    if (!opening)
        return false;
    json_object_set_nocheck(opening->animations, name, json_true());
    opening->moves = true;
    if (opening->opts->animation)
        return strcmp(name, opening->opts->animation) == 0;
    const char *target;
    json_t *unused;
    json_object_foreach(targets, target, unused) {
        if (json_object_get(asset->moved, target))
            return false;
    }
    asset->moved = asset->moved ? asset->moved : json_object();
    json_object_update(asset->moved, targets);
    return opening->opts->frame != NULL;
}

Transform transform_of_parts(Point scale, Vec3 quaternion, Point offset) {
    const Transform sized = scaling(scale), moved = translation(offset);
    const Point axis = point_of(quaternion);
    const double sine = hypot(hypot(axis.at[X], axis.at[Y]), axis.at[Z]);
    const Transform turned =
        sine > 0 ? rotation(axis, 2 * atan2(sine, quaternion[3]) * 180 / M_PI) : IDENTITY;
    const Transform both = transform_then(&sized, &turned);
    return transform_then(&both, &moved);
}

Transform skin_placement(const Skin *skin) {
    return translation(
        transform_point(skin->joint_count > 0 ? skin->joints : &skin->rest, (Point){{0}}));
}

typedef struct {
    Transform sum;
    double weight;
} Blend;

static void add_to_blend(Blend *blend, const Transform *joint, double weight) {
    for (int i = 0; i < 12; i++)
        blend->sum.m[i / 4][i % 4] += weight * joint->m[i / 4][i % 4];
    blend->weight += weight;
}

/* The mean normal of the triangles round each vertex's place. For free(). */
static Vec3 *facet_normals(Context *ctx, const Mesh *mesh, const uint32_t *places) {
    Vec3 *normals = allocate(ctx, mesh->vertex_count, sizeof(Vec3));
    for (size_t c = 0; normals && c < 3 * (size_t)mesh->triangle_count; c++)
        normals[places[mesh->corners[c]]] += angle_weighted_normal(mesh, c);
    return normals;
}

/* Where weights change along a surface, it turns further than its joints do. Its normals take that
 * turn too, as in the program where it was rigged. */
static bool move_vertices(Context *ctx, const Blend *blends, Mesh *mesh) {
    uint32_t distinct;
    SCOPED_MEMORY uint32_t *places =
        weld_points(ctx, mesh->positions, mesh->vertex_count, &distinct);
    SCOPED_MEMORY Vec3 *before = places ? facet_normals(ctx, mesh, places) : NULL;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        vertex_transform(mesh, v, &blends[v].sum);
    SCOPED_MEMORY Vec3 *after = before ? facet_normals(ctx, mesh, places) : NULL;
    for (size_t v = 0; after && mesh->normals && v < mesh->vertex_count; v++) {
        const Vec3 from = transform_normal(&blends[v].sum, before[places[v]]), n = mesh->normals[v];
        if (length(before[places[v]]) < 0.1f || length(after[places[v]]) < 0.1f)
            continue;
        const Vec3 to = normalize(after[places[v]]) * (is_mirror(&blends[v].sum) ? -1.0f : 1.0f);
        if (dot(from, to) > 0) /* The least rotation that takes one to the other. */
            mesh->normals[v] =
                n - dot(n, from + to) / (1 + dot(from, to)) * (from + to) + 2 * dot(n, from) * to;
    }
    return after != NULL;
}

bool skin_mesh(Asset *asset, const Skin *skin, const Influence *influences, size_t count,
               Mesh *mesh) {
    SCOPED_MEMORY Blend *blends = allocate(asset->ctx, mesh->vertex_count, sizeof(Blend));
    if (!blends)
        return asset_check(asset, false);
    for (const Influence *own = influences; own < influences + count; own++) {
        if (!(own->weight > 0))
            continue;
        if (own->joint >= skin->joint_count || own->vertex >= mesh->vertex_count)
            return asset_fail(asset, LUMAT_ERROR_FORMAT,
                              "vertex %u is bound to joint %u, but its skin has %zu", own->vertex,
                              own->joint, skin->joint_count);
        add_to_blend(&blends[own->vertex], &skin->joints[own->joint], own->weight);
    }
    const Transform placement = skin_placement(skin);
    size_t mirrored = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        Blend mean = {0};
        add_to_blend(&mean, blends[v].weight > 0 ? &blends[v].sum : &skin->rest,
                     blends[v].weight > 0 ? 1 / blends[v].weight : 1);
        transform_measure_from(&mean.sum, transform_point(&placement, (Point){{0}}));
        blends[v] = mean;
        mirrored += is_mirror(&mean.sum);
    }
    if (!asset_check(asset, move_vertices(asset->ctx, blends, mesh)))
        return false;
    if (2 * mirrored > mesh->vertex_count)
        mesh_reverse_winding(mesh);
    return true;
}
