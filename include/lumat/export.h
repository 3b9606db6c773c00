/* A stage for other programs: a picture for each light, a Nuke script, normals, or a web page. */
#ifndef LUMAT_EXPORT_H
#define LUMAT_EXPORT_H

#include <lumat/shot.h>

typedef struct lumat_export_opts {
    size_t struct_size;
    bool half; /* 16-bit EXR in place of 32-bit. */
    bool nuke; /* Add relight.nk, and traced.exr unless the stage or lighting is dome-only. */

    lumat_lighting *lighting; /* For the script to start with. With no light, the dome is white. */
    lumat_shot *shot; /* Or a shot, with its own lighting. The transport is its first frame's. */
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

/* The surface that has those normals. Each output may be NULL.
 *   heights  grey, toward the camera, from 0 at the lowest point. They are in millimetres if the
 *            stage's width is known, and otherwise in pixels.
 *   map      the picture whose sRGB codes are those over the highest */
LUMAT_API lumat_status lumat_heights(lumat_context *ctx, const lumat_transport *transport,
                                     const lumat_image *normals, lumat_image **heights,
                                     lumat_image **map);

typedef struct lumat_web_opts {
    size_t struct_size;
    const char *title, *credit; /* UTF-8 text, or NULL. */

    const lumat_image *const *panoramas; /* For the visitor to choose from. */
    const char *const *names;
    size_t panorama_count;

    /* Where the page starts. The lighting gives the rotation and the lamps. Its environment, as the
     * subject sees it, comes before those panoramas. */
    float exposure;
    lumat_lighting *lighting;
} lumat_web_opts;

/* Writes index.html and the folder lumat-data: the viewer's page, with the plain product done in
 * WebGL 2. They replace an older page in the folder, but an edited index.html is kept under
 * another name. It reports progress and can be cancelled. */
LUMAT_API lumat_status lumat_export_web(lumat_context *ctx, const lumat_transport *transport,
                                        const lumat_web_opts *opts, const char *folder);

#endif
