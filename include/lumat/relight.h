/* A stage and a lighting make a picture.
 *
 * An open stage keeps the work of its last picture until it is freed, so further ones are quicker.
 * Threads that relight it at once each do that work for themselves. */
#ifndef LUMAT_RELIGHT_H
#define LUMAT_RELIGHT_H

#include <lumat/lighting.h>
#include <lumat/transport.h>

/* The stage under the lighting, as a new image: premultiplied RGBA, or RGB with a background or a
 * plate. A stage's ground shows only as the shadow on those. */
LUMAT_API lumat_status lumat_relight(lumat_context *ctx, const lumat_transport *transport,
                                     lumat_lighting *lighting, lumat_image **picture);

/* A picture, with layers for lumat_image_write_layers(). */
typedef struct lumat_layers lumat_layers;

typedef struct lumat_layers_opts {
    size_t struct_size;
    bool passes;           /* Add light groups, and the other passes that the stage can give. */
    lumat_size plate_size; /* Put the subject on any plate at this size. 0 is the camera's. */
} lumat_layers_opts;

/* lumat_relight()'s picture. A stage with a ground adds the layer "shadow", by which to multiply a
 * plate. */
LUMAT_API lumat_status lumat_relight_layers(lumat_context *ctx, const lumat_transport *transport,
                                            lumat_lighting *lighting, const lumat_layers_opts *opts,
                                            lumat_layers **layers);
LUMAT_API void lumat_layers_free(lumat_layers *layers);

/* The layers own what these return. */
LUMAT_API const lumat_image *lumat_layers_picture(const lumat_layers *layers);
LUMAT_API const lumat_layer *lumat_layers_list(const lumat_layers *layers, size_t *count);

typedef struct lumat_preview_opts {
    size_t struct_size;
    uint32_t step;         /* Keep one pixel in `step` along each axis. 0 means 1. */
    lumat_size background; /* See a set behind the subject at about this size. 0 is in full. */
    float *weights;        /* If set, receives the weights of the stage's lights. */
    bool draft;            /* Trace few rays, for a frame that is seen only in motion. */
} lumat_preview_opts;

/* The same for an interactive program. The picture is always RGBA. The lighting owns it and reuses
 * its memory, so it is valid until the lighting's next use. */
LUMAT_API lumat_status lumat_relight_preview(lumat_context *ctx, const lumat_transport *transport,
                                             lumat_lighting *lighting,
                                             const lumat_preview_opts *opts,
                                             const lumat_image **picture);

#endif
