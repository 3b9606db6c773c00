/* How a scene's readers reach the materials and emitters, which src/bsdf and src/light define. */
#pragma once

#include "scene/material.h"
#include "scene/scene.h"

struct Loader;
struct Element;

typedef struct {
    /* After a failure these give a harmless material, never NULL. */
    const Material *(*read_bsdf)(struct Loader *loader, struct Element *plugin);
    const Material *(*default_bsdf)(struct Loader *loader, const struct Element *at, float albedo);

    /* `shape` is the one that the emitter is inside, which joins the scene next, or NULL. */
    void (*read_emitter)(struct Loader *loader, const struct Element *plugin, Shape *shape);

    /* For a bare mesh. */
    const Material *(*import_material)(Context *ctx, Scene *scene, const Pbr *pbr);
    Emitter (*constant_emitter)(Rgb radiance);
    Emitter (*area_emitter)(uint32_t shape);
} Plugins;
