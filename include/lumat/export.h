/* A stage for compositing: one picture for each light, and a Nuke script that sums them. */
#ifndef LUMAT_EXPORT_H
#define LUMAT_EXPORT_H

#include <lumat/set.h>
#include <lumat/transport.h>

typedef struct lumat_export_opts {
    size_t struct_size;
    bool half; /* 16-bit EXR in place of 32-bit. */
    bool nuke; /* Add relight.nk. The other fields are for it. */

    const float *weights; /* r, g, b for each light, baked into the script. NULL is a white dome. */

    /* What gave those weights, so that the group can compute them again. Each may be left 0. */
    const char *panorama, *set;
    float rotate;
    lumat_position from, at;
    double turn; /* Of the panorama, before it is projected on the set. */
} lumat_export_opts;

/* Writes calibrated RGBA files, light_0001.exr and so on, and lights.lp, which lumat_import()
 * reads. They replace any older export in the folder, but an edited script is kept under
 * another name. It reports progress and can be cancelled. */
LUMAT_API lumat_status lumat_export(lumat_context *ctx, const lumat_transport *transport,
                                    const lumat_export_opts *opts, const char *folder);

#endif
