/* A scene as a plain description. It knows nothing of rays. */
#pragma once

#include "base/text/lookup.h"
#include "image/formats/reading.h"
#include "scene/lens.h"
#include "scene/material.h"
#include "scene/mesh.h"

#include <lumat/scene.h>

/* Stored scenes hold these values, so they never change. */
typedef enum { SHAPE_MESH = 0, SHAPE_SPHERE = 1, SHAPE_DISK = 2, SHAPE_CYLINDER = 3 } ShapeKind;

/* A homogeneous medium. */
typedef struct {
    Rgb sigma_t; /* Extinction per unit of length. */
    Rgb albedo;  /* The share of that which is scattering. */
    float g;     /* The mean cosine of its Henyey-Greenstein phase function. */
} Medium;

typedef struct {
    ShapeKind kind;
    /* Of the quadric that spans -1 to 1, about the Z axis. A loaded scene's meshes have it applied.
     */
    Transform to_world;
    Mesh mesh;
    bool wants_smoothing; /* Compute vertex normals once the mesh is in place. */
    bool flip_normals;
    const Material *material;
    const Texture *emission; /* Radiance from the front, or NULL. */

    /* These count from 1 in the scene's lists, and 0 is none. */
    uint32_t interior, exterior; /* The media behind it and in front of it. */
    uint32_t group;              /* A shape in a group shows only through the group's instances. */
} Shape;

/* A group's shapes, shared and not copied. They stay in the group's space, and none may emit. */
typedef struct {
    uint32_t group;
    Transform to_world;
} Instance;

/* Any light but a projector. The model's file in trace/light says what its fields mean. */
typedef struct {
    uint32_t model; /* Its row in the table of emitters. */
    uint32_t shape;
    Transform to_world;
    Rgb colour;
    const Image *image, *places;
    const Texture *texture;
    float numbers[2];
} Emitter;

/* A plane that faces a projector at depth z gets irradiance pi * scale * slide / z^2. */
typedef struct {
    Lens lens;
    const Texture *slide;
    Rgb scale;
} Projector;

/* Stored scenes hold these values, so they never change. */
typedef enum { FILTER_BOX = 0, FILTER_TENT = 1, FILTER_GAUSSIAN = 2 } FilterKind;

typedef struct {
    FilterKind kind;
    float radius; /* Pixels. A Gaussian's is four standard deviations. */
} Filter;

#define BOX_FILTER ((Filter){FILTER_BOX, 0.5f})

typedef struct Scene {
    char *name;
    Primaries primaries; /* Its colours were converted to these as it was read. */
    Lens camera;
    Filter filter;
    bool film_has_alpha;
    uint32_t spp;               /* 0 if the scene does not say. */
    int32_t max_depth;          /* -1 for no limit. */
    bool hides_emitters;        /* From the camera's own rays. */
    bool has_volume_integrator; /* Without one, no shape has a medium. */
    LIST(Shape) shapes;
    const Material *ground; /* If there is a ground, it is the last shape, and only it has this. */
    Rgb ground_albedo;
    uint32_t groups;
    LIST(Instance) instances;
    LIST(Medium) media;
    LIST(Emitter) emitters;
    LIST(Projector) projectors;

    /* Where the file's coordinates have this scene's origin. Floats are densest near zero, so
     * loading moves everything until the origin is where the camera's subject is. */
    Point origin;

    LIST(Material *) materials;
    LIST(float *) tables;       /* Which materials share. */
    struct json_t *table_index; /* Each one's place in that list, by what it was made from. */
    size_t coat_count;          /* Of the different coats that materials have. */
    LIST(Texture *) textures;
    LIST(Image *) images;
    struct json_t *image_index; /* The same for those that were decoded from a name. */

    /* Another frame of its sequence. That one owns the images which both have under one name. */
    const struct Scene *lender;
    Lens framing; /* The camera that frames its sequence, in the file's coordinates, if it has a
                     size. */
} Scene;

void scene_free(Scene *scene);
void scene_release(Scene **scene);

/* These give the scene something to own, and free it if they fail. NULL passes through. */
Texture *scene_add_texture(Context *ctx, Scene *scene, Texture texture);
const Image *scene_add_image(Context *ctx, Scene *scene, Image *image);
bool scene_add_shape(Context *ctx, Scene *scene, Shape *shape);

/* Each name is decoded only once in a sequence, for each way of decoding it. With no bytes, it
 * names a file. */
const Image *scene_decode_image(Context *ctx, Scene *scene, const char *name, Bytes bytes,
                                Decoding decoding);

/* Gives a bitmap the image of a file, or those of all its UDIM tiles if the name has <UDIM> in it.
 * With `by_number`, a name that has 1001 there stands for them too. `name` is as `referrer` gives
 * it. */
bool scene_read_bitmap(Context *ctx, Scene *scene, Finder *finder, const char *referrer,
                       const char *name, bool by_number, Decoding decoding, Texture *bitmap);

#define UDIM_TOKEN "<UDIM>"

/* For a mesh whose positions are measured from `origin`. */
void shape_set_origin(Shape *shape, Point origin);

/* Drops a mesh's vertex normals if it is to be flat, or asks for them if it has none. */
void shape_choose_normals(Shape *shape, bool flat);

/* The box around all shapes and instances. False if there are none, or memory has run out. */
bool scene_bounds(const Scene *scene, Point *low, Point *high);

/* The box around each group, by its number. For free(), or NULL if memory has run out. */
Box *group_boxes(const Scene *scene);

/* NULL, with a message, unless the scene has exactly one projector. */
const Projector *scene_only_projector(Context *ctx, const Scene *scene);
