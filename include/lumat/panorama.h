/* Lat-long panoramas, from what was shot on the set. */
#ifndef LUMAT_PANORAMA_H
#define LUMAT_PANORAMA_H

#include <lumat/image.h>

/* One image from the files of several exposures. Their EXIF time, aperture and ISO speed give
 * their ratios, unless their pixels show others. It is as bright as the middle one. */
LUMAT_API lumat_status lumat_image_merge(lumat_context *ctx, const char *const *paths, size_t count,
                                         lumat_image **image);

typedef enum lumat_mapping {
    LUMAT_MAPPING_BY_SHAPE, /* 2:1 is a lat-long, a cross of faces is a cube, and the rest are
                               balls. */
    LUMAT_MAPPING_LATLONG,
    LUMAT_MAPPING_BALL,    /* A mirror ball anywhere in the image. Its middle reflects +Z, its right
                              +X. */
    LUMAT_MAPPING_ANGULAR, /* A disc that fills the image. The radius is in proportion to the angle
                              from +Z. */
    LUMAT_MAPPING_CUBE     /* A cross of faces seen from inside, with +Z where its arms meet. */
} lumat_mapping;

typedef struct lumat_unwrap_opts {
    size_t struct_size;
    lumat_mapping mapping;
    float rotate;    /* Degrees about +Y. */
    lumat_size size; /* 0 keeps about the image's detail. */

    /* Of a ball. */
    const double *circle; /* Its x, y and radius, in pixels from the top left. NULL finds it. */
    double fov; /* The camera's horizontal field of view in degrees. 0 takes it from the file's EXIF
                   tags, or else the camera is far away. */
} lumat_unwrap_opts;

/* A lat-long panorama with the image's energy. `name` is for messages. */
LUMAT_API lumat_status lumat_unwrap(lumat_context *ctx, const char *name, const lumat_image *image,
                                    const lumat_unwrap_opts *opts, lumat_image **panorama);

#endif
