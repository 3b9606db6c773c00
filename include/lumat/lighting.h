/* A lighting and a stage make a picture.
 *
 * A lighting is the sum of an environment, lamps and explicit weights, each of which may be absent.
 * The environment is a panorama, or a set as it is seen from the subject's position. */
#ifndef LUMAT_LIGHTING_H
#define LUMAT_LIGHTING_H

#include <lumat/set.h>
#include <lumat/transport.h>

/* It suits any stage, and keeps work from frame to frame. One call at a time may use it. */
typedef struct lumat_lighting lumat_lighting;

/* A new lighting is dark. */
LUMAT_API lumat_status lumat_lighting_new(lumat_context *ctx, lumat_lighting **lighting);
LUMAT_API void lumat_lighting_free(lumat_lighting *lighting);

/* Each of these two replaces the environment, and NULL removes it. The lighting borrows it. Call
 * again after changing the panorama's pixels, or after lumat_set_project(). */
LUMAT_API void lumat_lighting_use_panorama(lumat_lighting *lighting, const lumat_image *panorama);
LUMAT_API void lumat_lighting_use_set(lumat_lighting *lighting, const lumat_set *set);

/* The subject's x, y, z in the set. It starts at the origin. */
LUMAT_API void lumat_lighting_set_position(lumat_lighting *lighting, const double at[3]);

/* Turns the environment and the lamps about +Y, counter-clockwise seen from above. */
LUMAT_API lumat_status lumat_lighting_set_rotation(lumat_context *ctx, lumat_lighting *lighting,
                                                   float degrees);

/* Whether the environment shows behind the subject. At first it does not. */
LUMAT_API void lumat_lighting_set_background(lumat_lighting *lighting, bool shown);

/* A picture to put the subject and its shadow on, in place of any background. It is resampled to
 * the camera's size. The lighting borrows it, and NULL removes it. Call again after changing its
 * pixels. */
LUMAT_API void lumat_lighting_use_plate(lumat_lighting *lighting, const lumat_image *plate);

/* Whether the environment lights the subject. At first it does. */
LUMAT_API void lumat_lighting_set_environment_light(lumat_lighting *lighting, bool on);

/* A stage that holds its scene has the direct light of suns and lamps traced, and takes the rest
 * from T. With this on, every stage gives the plain product T w. At first it is off. */
LUMAT_API void lumat_lighting_set_dome_only(lumat_lighting *lighting, bool on);

/* The set's units per unit of the stage's scene. Above 0, the scene's origin stands at the
 * subject's position, and the set's lamps light each pixel from their own places. At first it is 0,
 * and they are distant. */
LUMAT_API lumat_status lumat_lighting_set_scale(lumat_context *ctx, lumat_lighting *lighting,
                                                double scale);

typedef struct lumat_lamp_opts {
    size_t struct_size;
    const float *irradiance; /* r, g, b. NULL is 1, 1, 1. */
    bool fixed;              /* The lighting's rotation does not turn it. */
    double degrees;          /* Its diameter, from 0 to 180. The Sun's is 0.53. */
} lumat_lamp_opts;

/* Adds a distant lamp, in a direction of any length. Outside a stage's dome, it moves to the
 * nearest point of the rim, with a warning. */
LUMAT_API lumat_status lumat_lighting_add_lamp(lumat_context *ctx, lumat_lighting *lighting,
                                               const double direction[3],
                                               const lumat_lamp_opts *opts);
LUMAT_API void lumat_lighting_clear_lamps(lumat_lighting *lighting);

/* Copies r, g, b for each light, in place of any earlier weights. NULL removes them. They do not
 * turn, and suit only a dome of that many lights. */
LUMAT_API lumat_status lumat_lighting_set_weights(lumat_context *ctx, lumat_lighting *lighting,
                                                  const float *weights, uint32_t lights);

typedef struct lumat_lighting_weights_opts {
    size_t struct_size;
    double *unseen, *outside; /* As in lumat_set_weights_opts. They describe the environment. */
} lumat_lighting_weights_opts;

/* Fills `weights` with the whole lighting, as r, g, b for each of the dome's lights. */
LUMAT_API lumat_status lumat_lighting_weights(lumat_context *ctx, const lumat_lighting *lighting,
                                              const lumat_dome *dome,
                                              const lumat_lighting_weights_opts *opts,
                                              float *weights);

typedef struct lumat_lighting_panorama_opts {
    size_t struct_size;
    lumat_size size; /* As in lumat_localize_opts. A plain panorama keeps its own size. */
    bool preview;    /* `size` only limits the work: the result may be smaller, or larger. */
    double *unseen;  /* As in lumat_localize_opts. */
} lumat_lighting_panorama_opts;

/* The environment at the subject, before rotation. It is valid until the lighting's next use. */
LUMAT_API lumat_status lumat_lighting_panorama(lumat_context *ctx, lumat_lighting *lighting,
                                               const lumat_lighting_panorama_opts *opts,
                                               const lumat_image **panorama);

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

/* Frames count from 0. These two are called on the calling thread, and may use the context. They
 * return false to stop the sequence, which then has the error of their last failed call. */
typedef bool (*lumat_animate_fn)(void *user, uint32_t frame, lumat_lighting *lighting);
typedef bool (*lumat_frame_fn)(void *user, uint32_t frame, const lumat_image *picture);

typedef struct lumat_sequence_opts {
    size_t struct_size;
    double *unseen, *outside; /* As in lumat_set_weights_opts: the largest in any frame. */
} lumat_sequence_opts;

/* Gives `deliver` each frame's picture in turn: lumat_relight()'s, to within rounding. It reads T
 * once for many frames. `animate` sets the lighting for a frame, and may be asked for it twice.
 * Every frame is asked for before the first is delivered, so bad input stops a sequence early.
 * It reports progress and can be cancelled. */
LUMAT_API lumat_status lumat_relight_sequence(lumat_context *ctx, const lumat_transport *transport,
                                              lumat_lighting *lighting, uint32_t frames,
                                              lumat_animate_fn animate, lumat_frame_fn deliver,
                                              void *user, const lumat_sequence_opts *opts);

#endif
