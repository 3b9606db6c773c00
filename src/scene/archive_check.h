/* What a stored scene's numbers must be for tracing to be safe. Packing asks too, so that whatever
 * is stored can be read. */
#pragma once

#include "scene/scene.h"

/* `*flaw` is NULL, or words that follow "the scene". False if memory has run out. A material's own
 * rules are its model's, and are not checked here. */
bool scene_find_flaw(Context *ctx, const Scene *scene, const char **flaw);

/* As check_size(), with no message. */
bool is_allowed_size(Size size);

/* A table takes a millisecond to make, so reading asks this after each material. */
bool scene_exceeds_materials(const Scene *scene);
