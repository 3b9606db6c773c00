/* Real light stages and RTI domes: one photograph for each light, and a .lp file that lists them.
 * Its directions point at the lights: x is right, y up, and z toward the camera. */
#ifndef LUMAT_IMPORT_H
#define LUMAT_IMPORT_H

#include <lumat/dome.h>

typedef struct lumat_import_opts {
    size_t struct_size;
    bool linear;     /* The codes of PNG, JPEG and TIFF files are linear, not sRGB. */
    double fov;      /* The camera's horizontal field of view in degrees. 0 takes it from EXIF. */
    bool calibrated; /* Every picture is a basis image already, whatever its header says. */
    lumat_rect crop; /* Keep only these pixels. All 0 keeps them all. */
    uint32_t bin;    /* Average each `bin` by `bin` of those. */

    /* The lamps' strengths and colours are estimated, unless one of these three gives them. */
    bool equal_strengths;
    const char *strengths; /* A text file with one number, or r, g and b, for each photograph. */
    const char *flat;      /* A folder of photographs of a plain card under the same lamps. */

    double
        lamp_distance; /* In widths of the uncropped field. 0 estimates it, and INFINITY is far. */
    double width;      /* Of that field, in millimetres. 0 if it is unknown. */
} lumat_import_opts;

/* Writes a stage's .lmt file. `source` is a .lp file, a folder with one, or a folder of EXRs whose
 * headers have the v3f attribute "lumat:direction". In any other folder it looks for a sphere, as
 * lumat_sphere_lights() does. Photographs are aligned, corrected for their lamps, and left out if
 * they fit none, unless the lamps are given as equal and far. Each then counts as lit with
 * irradiance 1. One whose int attribute "lumat:calibrated" is 1 is a basis image already, and no
 * set that has one is corrected. Memory holds a photograph for each thread. A scratch file as large
 * as the result lies beside it meanwhile. */
LUMAT_API lumat_status lumat_import(lumat_context *ctx, const char *source,
                                    const lumat_import_opts *opts, const char *path);

/* The same from pictures in memory, with x, y, z of the direction of each one's light. */
LUMAT_API lumat_status lumat_import_images(lumat_context *ctx, const lumat_image *const *images,
                                           const double *directions, size_t count,
                                           const lumat_import_opts *opts, const char *path);

/* A picture whose name ends so is not taken for a photograph. */
#define LUMAT_SHEET_ENDING ".sheet.png"

typedef void (*lumat_caption_fn)(void *user, lumat_image *sheet, lumat_rect place,
                                 const char *name);

typedef struct lumat_sphere_opts {
    size_t struct_size;
    bool linear;
    double fov; /* The camera's horizontal field of view in degrees. 0 takes it from EXIF, or else
                   the camera is far away. */
    const double
        *circle;   /* The sphere's x, y and radius, in pixels from the top left. NULL finds it. */
    double *found; /* If set, it receives those three. */

    /* If set, it receives a picture of the sphere and of each highlight. So it does if a circle is
     * found and then refused. Start it at NULL. */
    lumat_image **sheet;

    /* If set, it is called to write each photograph's name in a rectangle of the sheet. */
    lumat_caption_fn caption;
    void *user;
} lumat_sphere_opts;

/* Finds a glossy sphere in a folder's photographs, and writes their lamps' directions as a .lp
 * file. A photograph with no clear highlight is left out, with a warning. */
LUMAT_API lumat_status lumat_sphere_lights(lumat_context *ctx, const char *folder,
                                           const lumat_sphere_opts *opts, const char *path);

/* Writes a dome as a .lp file. In `names`, #### stands for a light's number, from 1.
 * NULL means "light_####.exr". */
LUMAT_API lumat_status lumat_dome_write(lumat_context *ctx, const lumat_dome *dome,
                                        const char *names, const char *path);

#endif
