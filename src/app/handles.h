/* Library objects that are freed when their variable's scope ends. */
#pragma once

#include <lumat/lumat.h>
#include <stdlib.h>

static inline void drop_image(lumat_image **image) { lumat_image_free(*image); }
static inline void drop_scene(lumat_scene **scene) { lumat_scene_free(*scene); }
static inline void drop_dome(lumat_dome **dome) { lumat_dome_free(*dome); }
static inline void drop_transport(lumat_transport **transport) { lumat_transport_free(*transport); }
static inline void drop_lighting(lumat_lighting **lighting) { lumat_lighting_free(*lighting); }
static inline void drop_layers(lumat_layers **layers) { lumat_layers_free(*layers); }
static inline void drop_rig(lumat_rig **rig) { lumat_rig_free(*rig); }
static inline void drop_floats(float **floats) { free(*floats); }

#define OWNED(kind) __attribute__((cleanup(drop_##kind)))
