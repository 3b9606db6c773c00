/* Localized lighting. A panorama is right only where it was shot. Projected from there on the set's
 * mesh, it becomes the radiance of the set's surfaces, and can be seen again from anywhere.
 * A set, its panoramas and all positions share their axes. */
#ifndef LUMAT_SET_H
#define LUMAT_SET_H

#include <lumat/dome.h>

/* A mesh, and the panoramas on it. Threads may share a set while none of them projects. */
typedef struct lumat_set lumat_set;

/* The name is a mesh file, or box:W,H,D for a room with the centre of its floor at the origin. For
 * several meshes, or panoramas that must be turned to fit, name them in a lighting. */
LUMAT_API lumat_status lumat_set_open(lumat_context *ctx, const char *name, lumat_set **set);
LUMAT_API void lumat_set_free(lumat_set *set);

typedef struct lumat_position {
    double at[3];
} lumat_position;

/* Projects panoramas[i] from positions[i], in place of any earlier ones. The set keeps copies.
 * This does the slow work, so that the set can be seen quickly from any place. */
LUMAT_API lumat_status lumat_set_project(lumat_context *ctx, lumat_set *set,
                                         const lumat_image *const *panoramas,
                                         const lumat_position *positions, size_t count);

typedef struct lumat_set_weights_opts {
    size_t struct_size;
    float rotate;             /* Degrees about +Y. */
    double *unseen, *outside; /* As in lumat_lighting_weights_opts. */
} lumat_set_weights_opts;

/* The dome's weights for the panorama that would be shot at `subject`, without making it. */
LUMAT_API lumat_status lumat_set_weights(lumat_context *ctx, const lumat_set *set,
                                         const lumat_dome *dome, lumat_position subject,
                                         const lumat_set_weights_opts *opts, float *weights);

/* The corners of the box around the set. */
LUMAT_API void lumat_set_bounds(const lumat_set *set, lumat_position *low, lumat_position *high);

/* Draws the set in the panoramas' colours, from above and cut at `height`. The picture
 * spans its bounds, with +X to the right and +Z down. Walls at the cut are white. */
LUMAT_API lumat_status lumat_set_plan(lumat_context *ctx, const lumat_set *set, double height,
                                      lumat_size size, lumat_image **plan);

#endif
