/* Ray queries. This is all that lumat asks of Embree. */
#pragma once

#include "scene/scene.h"
#include "trace/accel/quadric.h"

/* Where an instance puts its group. */

/* The group's point p is at M p + origin. */
typedef struct {
    Frame columns;      /* Of M, so to_world() takes a vector out of the group. */
    Frame inverse_rows; /* to_local() takes a vector into the group, and to_world() a normal out. */
    Vec3 origin;
    uint32_t group;
} Placement;

/* A loaded scene's instances all have inverses. */
static inline Placement placement_of(const Instance *instance) {
    const Transform *m = &instance->to_world;
    Placement placement = {{transform_column(m, X), transform_column(m, Y), transform_column(m, Z)},
                           .origin = transform_column(m, 3),
                           .group = instance->group};
    transform_inverse_rows(m, &placement.inverse_rows);
    return placement;
}

/* One of the two, or neither for a number that is not in use. It must outlive the Accel. */
typedef struct {
    const Mesh *mesh;
    const Quadric *quadric;
    uint32_t group; /* From 1. In a group, it shows only through the group's instances. */
    bool is_clear;  /* It is a mesh that may let light through. See Crossings. */
} Geometry;

/* They must outlive the Accel too. */
typedef struct {
    const Placement *items;
    uint32_t count, groups;
} Instances;

/* Declare it SCOPED(accel_free). Threads may share it. */
typedef struct {
    struct RTCDeviceTy *device;
    struct RTCSceneTy *scene;

    /* Embree numbers each group's geometries from 0, and the instances after all geometries. */
    Instances instances;
    uint32_t first_instance;
    uint32_t *members, *first_member; /* The geometries by group, and where each group starts. */
} Accel;

/* A watertight one lets no ray slip between two triangles, and is slower. `name` is for messages.
 */
bool accel_build(Context *ctx, const char *name, const Geometry *geometries, size_t count,
                 bool watertight, Accel *accel);
bool accel_build_instanced(Context *ctx, const char *name, const Geometry *geometries, size_t count,
                           Instances instances, bool watertight, Accel *accel);
void accel_free(Accel *accel);

#define NO_SHAPE UINT32_MAX

typedef struct {
    uint32_t shape, triangle; /* The shape is an index into the geometries. */
    Vec2 weights;             /* Barycentric, for the second and third corners. */
    float distance;
    uint32_t instance; /* From 1, and 0 is none. */
} Hit;

bool accel_intersect(const Accel *accel, const Ray *ray, Hit *hit);

/* 4, 8 or 16 rays and their hits, as a struct of arrays in Embree's own layout. `Floats` and
 * `UInts` are vectors of that many lanes. Set `mask` and `shape` to all ones, and `time` to 0.
 * Embree 4 writes to `spare`. */
#define RAY_PACKET(Floats, UInts)                                                                  \
    struct {                                                                                       \
        _Alignas(sizeof(Floats)) Floats origin[3];                                                 \
        Floats near, direction[3], time, far;                                                      \
        UInts mask, id, flags;                                                                     \
        Floats normal[3], u, v;                                                                    \
        UInts triangle, shape, instance, spare;                                                    \
    }

typedef struct {
    uint32_t lanes;
    bool coherent;     /* The rays are nearly parallel and close together, or share an origin. */
    const void *valid; /* An aligned int for each lane: -1 to trace it, or 0. */
    void *rays;        /* A RAY_PACKET. */
} PacketQuery;

/* Where a ray hits, this sets `far` and the fields from `normal` on. `instance` is as in a Hit, but
 * is set only if there are instances. */
void accel_intersect_packet(const Accel *accel, PacketQuery query);

/* Where a ray is blocked, this makes `far` negative. */
void accel_occlude_packet(const Accel *accel, PacketQuery query);

/* Hears of each clear triangle on a packet's rays, in any order and perhaps more than once. */
typedef struct {
    bool (*lets_pass)(void *state, uint32_t lane, const Hit *hit);
    void *state;
} Crossings;

/* As accel_occlude_packet(), but a clear mesh blocks a ray only if the listener says so. Each ray's
 * `id` must be its lane. */
void accel_cross_packet(const Accel *accel, PacketQuery query, Crossings crossings);
