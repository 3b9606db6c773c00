/* Localized lighting. A panorama is right only where it was shot. Projected from there on the set's
 * mesh, it becomes the radiance of the set's surfaces, and can be seen again from anywhere.
 * A set, its panoramas and all positions share their axes. */
#ifndef LUMAT_SET_H
#define LUMAT_SET_H

#include <lumat/dome.h>

/* A mesh, and the panoramas on it. Threads may share a set while none of them projects. */
typedef struct lumat_set lumat_set;

/* `name` is a mesh file, or box:W,H,D for a room with the centre of its floor at the origin. */
LUMAT_API lumat_status lumat_set_open(lumat_context *ctx, const char *name, lumat_set **set);

/* One set of several such meshes and boxes. */
LUMAT_API lumat_status lumat_set_open_all(lumat_context *ctx, const char *const *names,
                                          size_t count, lumat_set **set);
LUMAT_API void lumat_set_free(lumat_set *set);

typedef struct lumat_position {
    double at[3];
} lumat_position;

/* Projects panoramas[i] from positions[i], in place of any earlier ones. The set keeps copies.
 * This does the slow work, so that lumat_set_weights() is quick. */
LUMAT_API lumat_status lumat_set_project(lumat_context *ctx, lumat_set *set,
                                         const lumat_image *const *panoramas,
                                         const lumat_position *positions, size_t count);

/* The same, after turning panoramas[i] by degrees[i] about +Y, to fit the mesh. */
LUMAT_API lumat_status lumat_set_project_turned(lumat_context *ctx, lumat_set *set,
                                                const lumat_image *const *panoramas,
                                                const lumat_position *positions,
                                                const double *degrees, size_t count);

typedef struct lumat_localize_opts {
    size_t struct_size;
    lumat_size size; /* 0 takes the first panorama's. */
    double *unseen;  /* If set, receives the share of the sphere that shows what no panorama saw. */
} lumat_localize_opts;

/* The panorama that would be shot at `subject`. */
LUMAT_API lumat_status lumat_localize(lumat_context *ctx, const lumat_set *set,
                                      lumat_position subject, const lumat_localize_opts *opts,
                                      lumat_image **panorama);

typedef struct lumat_set_weights_opts {
    size_t struct_size;
    float rotate; /* Degrees about +Y, after localizing. */

    /* As in lumat_localize_opts and lumat_panorama_opts. For a dome that covers part of the
     * sphere, either costs a second pass. */
    double *unseen, *outside;
} lumat_set_weights_opts;

/* The dome's weights for that panorama, without making it: quick enough for every frame. */
LUMAT_API lumat_status lumat_set_weights(lumat_context *ctx, const lumat_set *set,
                                         const lumat_dome *dome, lumat_position subject,
                                         const lumat_set_weights_opts *opts, float *weights);

/* The corners of the box around the set. */
LUMAT_API void lumat_set_bounds(const lumat_set *set, lumat_position *low, lumat_position *high);

/* Draws the set in the panoramas' colours, from above and cut at `height`. The picture
 * spans its bounds, with +X to the right and +Z down. Walls at the cut are white. */
LUMAT_API lumat_status lumat_set_plan(lumat_context *ctx, const lumat_set *set, double height,
                                      lumat_size size, lumat_image **plan);

/* Reads a text file that has one "x y z" line for each frame. Release `*positions` with free(). */
LUMAT_API lumat_status lumat_path_read(lumat_context *ctx, const char *path,
                                       lumat_position **positions, size_t *count);

/* The same, but the lines may have a fourth number: the subject's turn about +Y, in degrees.
 * `*headings` is NULL if they do not, and is for free() too. */
LUMAT_API lumat_status lumat_path_read_headings(lumat_context *ctx, const char *path,
                                                lumat_position **positions, double **headings,
                                                size_t *count);

#endif
