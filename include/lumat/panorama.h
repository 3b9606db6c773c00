/* Lat-long panoramas, from what was shot on the set. */
#ifndef LUMAT_PANORAMA_H
#define LUMAT_PANORAMA_H

#include <lumat/image.h>

/* One image from the files of several exposures, by their EXIF time, aperture and ISO speed. It is
 * as bright as the middle one. */
LUMAT_API lumat_status lumat_image_merge(lumat_context *ctx, const char *const *paths, size_t count,
                                         lumat_image **image);

typedef enum lumat_mapping {
    LUMAT_MAPPING_BY_SHAPE, /* 2:1 is a lat-long, a square is a ball, and 4:3 or 3:4 a cube. */
    LUMAT_MAPPING_LATLONG,
    LUMAT_MAPPING_BALL,    /* It fills the image. Its middle reflects +Z, its right +X. */
    LUMAT_MAPPING_ANGULAR, /* The same, but the radius is in proportion to the angle from +Z. */
    LUMAT_MAPPING_CUBE     /* A cross of faces seen from inside, with +Z where its arms meet. */
} lumat_mapping;

typedef struct lumat_unwrap_opts {
    size_t struct_size;
    lumat_mapping mapping;
    float rotate;    /* Degrees about +Y. */
    lumat_size size; /* 0 keeps about the image's detail. */
} lumat_unwrap_opts;

/* A lat-long panorama with the image's energy. `name` is for messages. */
LUMAT_API lumat_status lumat_unwrap(lumat_context *ctx, const char *name, const lumat_image *image,
                                    const lumat_unwrap_opts *opts, lumat_image **panorama);

#endif
