/* How a scene's readers reach the materials and emitters, which src/trace define. */
#pragma once

#include "scene/material.h"
#include "scene/scene.h"

struct Loader;
struct Element;

/* A mesh file's light with no size. It shines along +Z. */
typedef struct {
    enum { LAMP_POINT, LAMP_SPOT, LAMP_SUN } kind;
    Transform to_world;
    Rgb colour;         /* Its intensity, or a sun's irradiance. */
    float inner, outer; /* In radians from a spot's axis, where it starts to fade, and is dark. */
} Lamp;

typedef struct Plugins {
    /* After a failure these give a harmless material, never NULL. */
    const Material *(*read_bsdf)(struct Loader *loader, struct Element *plugin);
    const Material *(*default_bsdf)(struct Loader *loader, const struct Element *at, float albedo);

    /* `shape` is the one that the emitter is inside, which joins the scene next, or NULL. */
    void (*read_emitter)(struct Loader *loader, const struct Element *plugin, Shape *shape);

    /* For a bare mesh. */
    const Material *(*import_material)(Context *ctx, Scene *scene, const Pbr *pbr);
    Emitter (*constant_emitter)(Rgb radiance);
    Emitter (*area_emitter)(uint32_t shape);
    Emitter (*lamp_emitter)(const Lamp *lamp, const Texture *white);
    const Material *(*read_material_file)(Context *ctx, Scene *scene, const struct Plugins *plugins,
                                          const char *path, const Pbr *replaced);
} Plugins;
