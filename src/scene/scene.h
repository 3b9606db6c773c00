/* A scene as a plain description. It knows nothing of rays. */
#pragma once

#include "scene/lens.h"
#include "scene/material.h"
#include "scene/mesh.h"

#include <lumat/scene.h>

typedef enum { SHAPE_MESH, SHAPE_SPHERE, SHAPE_DISK } ShapeKind;

typedef struct {
    ShapeKind kind;
    Transform to_world; /* Of the unit sphere or disk. A loaded scene's meshes have it applied. */
    Mesh mesh;
    bool wants_smoothing; /* Compute vertex normals once the mesh is in place. */
    bool flip_normals;
    Material material;
    const Texture *emission; /* Radiance from the front, or NULL. */
} Shape;

typedef struct {
    bool directional;
    Transform to_world; /* A point lamp is at its origin. A directional one shines along +Z. */
    Rgb strength;       /* Intensity, or irradiance if directional. */
} Lamp;

/* A plane that faces a projector at depth z gets irradiance pi * scale * slide / z^2. */
typedef struct {
    Lens lens;
    const Texture *slide;
    Rgb scale;
} Projector;

/* Light from infinitely far: `radiance`, times the panorama if there is one. */
typedef struct {
    bool present;
    Rgb radiance;
    const Image *panorama;
    Frame axes;
} Environment;

typedef enum { FILTER_BOX, FILTER_TENT, FILTER_GAUSSIAN } FilterKind;

typedef struct {
    FilterKind kind;
    float radius; /* Pixels. A Gaussian's is four standard deviations. */
} Filter;

#define BOX_FILTER ((Filter){FILTER_BOX, 0.5f})

typedef struct {
    char *name;
    Lens camera;
    Filter filter;
    bool film_has_alpha;
    uint32_t spp;      /* 0 if the scene does not say. */
    int32_t max_depth; /* -1 for no limit. */
    LIST(Shape) shapes;
    LIST(Lamp) lamps;
    LIST(Projector) projectors;
    Environment environment;

    /* Where the file's coordinates have this scene's origin. Floats are densest near zero, so
     * loading moves everything until the origin is where the camera's subject is. */
    Point origin;

    LIST(Texture *) textures;
    LIST(Image *) images;
} Scene;

/* `name` is an XML file, a mesh file or builtin:NAME. */
Scene *scene_load(Context *ctx, const char *name, const lumat_scene_opts *opts);
void scene_free(Scene *scene);
void scene_release(Scene **scene);

/* These give the scene something to own, and free it if they fail. NULL passes through. */
Texture *scene_add_texture(Context *ctx, Scene *scene, Texture texture);
const Image *scene_add_image(Context *ctx, Scene *scene, Image *image);
bool scene_add_shape(Context *ctx, Scene *scene, Shape *shape);

/* The box around all shapes. False if there are none. */
bool scene_bounds(const Scene *scene, Point *low, Point *high);

/* Area lights, lamps or an environment: anything but projectors. */
bool scene_has_ambient_light(const Scene *scene);

/* NULL, with a message, unless the scene has exactly one projector. */
const Projector *scene_only_projector(Context *ctx, const Scene *scene);
