/* One opening of a scene: what the caller asks, and the names that the files turn out to have. */
#pragma once

#include "scene/plugins.h"

/* Declare it SCOPED(opening_free). */
typedef struct {
    const lumat_scene_opts *opts;
    const Plugins *plugins;
    struct json_t *materials, *animations; /* Sets of names. */
    bool moves;                            /* Something depends on the frame. */
} Opening;

bool opening_start(Context *ctx, const lumat_scene_opts *opts, const Plugins *plugins,
                   Opening *opening);
void opening_free(Opening *opening);

/* Fails if the caller has named a material or an animation that no file had. */
bool opening_finish(Context *ctx, const Opening *opening, const char *scene);

/* The file whose bsdf replaces a material, or NULL. */
const char *replacement_for(Opening *opening, const char *material);

static inline double seconds_of_frame(const lumat_scene_opts *opts) {
    enum { DEFAULT_FPS = 24 };
    return opts->frame ? *opts->frame / (opts->fps > 0 ? opts->fps : DEFAULT_FPS) : 0;
}

static inline bool has_tracked_camera(const lumat_scene_opts *opts) {
    return opts->shot_camera && has_extension(opts->shot_camera, ".chan");
}

/* The camera of the file's own that the caller has named, or NULL. */
static inline const char *named_camera(const lumat_scene_opts *opts) {
    return has_tracked_camera(opts) ? NULL : opts->shot_camera;
}

/* Whether a camera of this name, which is the file's `number` from 0, is the one that is asked for.
 */
bool is_camera_named(const char *asked, const char *name, size_t number);

/* Fails with the `names` that there are, which are the keys of an object. */
bool fail_on_name(Context *ctx, const char *scene, const char *kind, const char *asked,
                  struct json_t *names);
