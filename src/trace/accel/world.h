/* A scene that is ready for rays. */
#pragma once

#include "base/math/isa.h"
#include "trace/accel/accel.h"
#include "trace/accel/linear_list.h"

/* What tracing adds to a shape. */
typedef struct {
    const Shape *shape;
    Vec3 *planes; /* Each triangle's unit normal, with its rounding_error() in the fourth lane. */
    Vec3 *bulges; /* For each triangle's edges, if the mesh has normals: see triangle_bulges(). */
    Quadric quadric; /* Unless it is a mesh. */
} Body;

/* Beside a material's flags: some shape that is made of it emits light. */
enum { QUEUE_EMITS = 1 << 16 };

typedef struct lumat_scene {
    Scene *scene;
    Body *bodies;          /* One for each shape. */
    Placement *placements; /* One for each instance, or NULL if there are none. */
    uint32_t *material_of; /* Each shape's material's index. */
    unsigned *queue_flags; /* For each material: its own, and those of its shapes' emission. */
    unsigned bsdf_flags;   /* Of all the shapes' materials. */
    LinearList linear_list;
    Accel accel;          /* The other shapes. It has no scene if there are none. */
    float reach;          /* The largest coordinates that a ray into it may have, summed. */
    bool hears_crossings; /* It has no media, and all its clear shapes are meshes in `accel`. */
    Vec3 centre;          /* As subject_centre() gives it. */
    Isa isa;
} World;

/* Takes the scene, even if it fails. NULL passes through. */
World *world_new(Context *ctx, Scene *scene);
void world_free(World *world);
void world_release(World **world);

/* How far from the true surface rounding can put a point. Only error along the normal counts, so a
 * vast flat floor costs small objects no precision. */
static inline float rounding_error(Vec3 normal, Vec3 largest_coordinates) {
    return dot(abs3(normal) + 0x1p-10f, largest_coordinates) * 0x1p-20f;
}
