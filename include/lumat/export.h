/* A stage for compositing: one picture for each light, and a Nuke script that sums them. */
#ifndef LUMAT_EXPORT_H
#define LUMAT_EXPORT_H

#include <lumat/lighting.h>

/* Sets the lighting for a frame, from 0, and returns that frame's stage, which must last until the
 * next call. It may be asked twice, and may use the context. NULL stops the export, which then has
 * the error of its last failed call. */
typedef const lumat_transport *(*lumat_shot_fn)(void *user, uint32_t frame);

typedef struct lumat_export_opts {
    size_t struct_size;
    bool half; /* 16-bit EXR in place of 32-bit. */
    bool nuke; /* Add relight.nk, and traced.exr unless the stage or lighting is dome-only. */

    const float *weights; /* r, g, b for each light, baked into the script. NULL is a white dome. */

    /* What gave those weights, so that the group can compute them again. Each may be left 0. */
    const char *panorama, *set;
    float rotate;
    lumat_position from, at;
    double turn; /* Of the panorama, before it is projected on the set. */

    lumat_lighting *lighting; /* If set, it gives `weights`, `rotate`, `at` and the traced light. */

    /* A shot has a lighting, and `frames` frames that are numbered from `first`. The transport and
     * `panorama` are the first one's. */
    uint32_t first, frames;
    lumat_shot_fn go_to_frame;
    void *user;
    /* Names with #### for the frame's number. Leave one NULL if all frames share a file. */
    const char *stages, *panoramas;
} lumat_export_opts;

/* Writes calibrated RGBA files, light_0001.exr and so on, and lights.lp, which lumat_import()
 * reads. They replace any older export in the folder, but an edited script is kept under
 * another name. It reports progress and can be cancelled. */
LUMAT_API lumat_status lumat_export(lumat_context *ctx, const lumat_transport *transport,
                                    const lumat_export_opts *opts, const char *folder);

/* Writes traced.exr for the script: lumat_relight()'s picture of the subject less the plain product
 * with T, and any shadow as a layer. */
LUMAT_API lumat_status lumat_export_traced(lumat_context *ctx, const lumat_transport *transport,
                                           lumat_lighting *lighting, const char *path);

#endif
