/* The readers of textures, shapes and sensors, each in a file of its own. After a failure they
 * return harmless values, never NULL. */
#pragma once

#include "scene/mitsuba/properties.h"

const Texture *read_texture(Loader *loader, Element *plugin);
const Texture *constant_texture(Loader *loader, const Element *at, Rgb colour);
const Texture *get_texture(Loader *loader, const Element *plugin, const char *name, Rgb fallback);

/* For a parameter that is one number, such as an opacity, a weight or a roughness. */
const Texture *get_scalar_texture(Loader *loader, const Element *plugin, const char *name,
                                  float fallback);

/* For a share of light. A stated colour above 1 is an error. A body's colour that is not stated is
 * that of any material that is being replaced. */
const Texture *get_reflectance(Loader *loader, const Element *plugin, const char *name,
                               float fallback);

/* `group` is the shapegroup that it is inside, as Shape counts them. */
void read_shape(Loader *loader, Element *plugin, uint32_t group);
uint32_t read_shapegroup(Loader *loader, Element *plugin);
void read_instance(Loader *loader, const Element *plugin);

/* Rows of the table of shapes. */
void read_cylinder(Loader *loader, const Element *plugin, Shape *shape);
void read_serialized(Loader *loader, const Element *plugin, Shape *shape);

/* The medium that a shape has under this name, as Shape counts them. */
uint32_t get_medium(Loader *loader, const Element *shape, const char *name);

void read_sensor(Loader *loader, const Element *plugin);

/* The pose and field of view that sensors and projectors share. */
Lens read_lens(Loader *loader, const Element *plugin);

/* `xml` is the content of the file that scene->name names. */
bool xml_scene_read(Context *ctx, Bytes xml, Opening *opening, Scene *scene);

/* The <bsdf> in a file of its own, in place of a mesh's material, which may be NULL. NULL on
 * failure. */
const Material *read_material_file(Context *ctx, Scene *scene, const Plugins *plugins,
                                   const char *path, const Pbr *replaced);

/* One message for all the plugins that a scene has and lumat lacks. */

/* Reads a plugin that stands in the scene itself. */
typedef void ReadPlugin(Loader *loader, Element *plugin);

/* For a loader that has failed. Its message stands unless there are several. */
void name_unsupported_plugins(const Loader *loader, ReadPlugin *read);
