/* Library objects that are freed when their variable's scope ends. */
#pragma once

#include <lumat/lumat.h>
#include <stdlib.h>

static inline void drop_image(lumat_image **image) { lumat_image_free(*image); }
static inline void drop_scene(lumat_scene **scene) { lumat_scene_free(*scene); }
static inline void drop_dome(lumat_dome **dome) { lumat_dome_free(*dome); }
static inline void drop_transport(lumat_transport **transport) { lumat_transport_free(*transport); }
static inline void drop_lighting(lumat_lighting **lighting) { lumat_lighting_free(*lighting); }
static inline void drop_shot(lumat_shot **shot) { lumat_shot_free(*shot); }
static inline void drop_text(char **text) { free(*text); }
static inline void drop_rig(lumat_rig **rig) { lumat_rig_free(*rig); }
static inline void drop_floats(float **floats) { free(*floats); }

#define OWNED(kind) __attribute__((cleanup(drop_##kind)))

static inline lumat_transport_info info_of(const lumat_transport *T) {
    lumat_transport_info info = {.struct_size = sizeof info};
    lumat_transport_describe(T, &info);
    return info;
}

static inline lumat_shot_info frames_of(const lumat_shot *shot) {
    lumat_shot_info info = {.struct_size = sizeof info};
    lumat_shot_describe(shot, &info);
    return info;
}
