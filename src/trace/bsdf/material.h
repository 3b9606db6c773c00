/* Materials join a scene through the table of BSDFs. */
#pragma once

#include "base/os/file.h"
#include "scene/material.h"
#include "scene/mitsuba/properties.h"
#include "scene/scene.h"
#include "trace/accel/world.h"

/* Completes a material whose parameters are set, and gives it to the scene. */
const Material *material_add(Context *ctx, Scene *scene, Material material);

/* After a failure these give a harmless material, never NULL. */
const Material *read_bsdf(Loader *loader, Element *plugin);
const Material *read_nested_bsdf(Loader *loader, const Element *wrapper);

/* For a wrapper that weighs what is inside it, which a walk under the surface does not allow. */
const Material *read_weighed_bsdf(Loader *loader, const Element *wrapper);
const Material *default_bsdf(Loader *loader, const Element *at, float albedo);

/* A mesh file's own materials, as the nearest of ours. docs/scenes.md has the rules. */
const Material *import_material(Context *ctx, Scene *scene, const Pbr *pbr);

/* From the bytes of scene_pack(), which it neither trusts nor keeps. `name` is their file's. */
World *world_unpack(Context *ctx, const char *name, Bytes bytes, bool has_ground);
