/* A stage for other programs: a picture for each light, a Nuke script, normals, or a web page. */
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

/* Photometric stereo that rejects shadows and highlights. Each output may be NULL.
 *   normals  x is right, y up, and z toward the camera. They are zero where the stage has no alpha.
 *   map      the picture whose sRGB codes are (normal + 1) / 2
 *   albedo   the diffuse reflectance, if each photograph's lamp had irradiance 1 */
LUMAT_API lumat_status lumat_normals(lumat_context *ctx, const lumat_transport *transport,
                                     lumat_image **normals, lumat_image **map,
                                     lumat_image **albedo);

typedef struct lumat_web_opts {
    size_t struct_size;
    const char *title, *credit; /* UTF-8 text, or NULL. */

    const lumat_image *const *panoramas; /* For the visitor to choose from. */
    const char *const *names;
    size_t panorama_count;

    float exposure, rotate; /* Where the page starts. */
} lumat_web_opts;

/* Writes index.html and the folder lumat-data: the viewer's page, with the plain product done in
 * WebGL 2. They replace an older page in the folder, but an edited index.html is kept under
 * another name. It reports progress and can be cancelled. */
LUMAT_API lumat_status lumat_export_web(lumat_context *ctx, const lumat_transport *transport,
                                        const lumat_web_opts *opts, const char *folder);

#endif
