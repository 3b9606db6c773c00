/* A stored transport matrix T, and the pictures that it gives with no ray tracing. */
#ifndef LUMAT_TRANSPORT_H
#define LUMAT_TRANSPORT_H

#include <lumat/dome.h>

/* An open .lmt file, mapped into memory. Threads may share it. */
typedef struct lumat_transport lumat_transport;

LUMAT_API lumat_status lumat_transport_open(lumat_context *ctx, const char *path,
                                            lumat_transport **transport);
LUMAT_API void lumat_transport_free(lumat_transport *transport);

/* Checks every array against its checksum. Other calls check only those that they are the first to
 * read. */
LUMAT_API lumat_status lumat_transport_verify(lumat_context *ctx, const lumat_transport *transport);

typedef enum lumat_kind {
    LUMAT_KIND_PROJECTOR = 1, /* T's columns are a projector's pixels. */
    LUMAT_KIND_STAGE = 2      /* T's columns are a dome's lights. */
} lumat_kind;

typedef struct lumat_transport_info {
    size_t struct_size; /* Set by the caller. */
    lumat_kind kind;
    uint32_t format_version;
    lumat_size camera;
    lumat_size projector;    /* 0 for a stage. */
    uint32_t lights;         /* 0 for a projector. */
    uint32_t spp;            /* Paths per pixel, if T was traced. */
    uint64_t patterns;       /* Photographs taken, if T was measured. */
    uint64_t bytes;          /* Of the file. */
    const char *method;      /* How T was made. The transport owns the text. */
    bool soft_lights;        /* The stage was traced with soft lights. */
    double psnr;             /* What a compressed stage keeps, in dB. 0 if it is exact. */
    float camera_axes[3][3]; /* The camera's left, up and forward, in the lights' axes. */
    uint64_t scene_bytes;    /* Of the meshes and textures in a stage. With 0 it relights by T w. */
    const char *colour_space; /* "rec709", "acescg", or "camera" for a rig's other primaries. */
    float primaries[8];       /* As lumat_image_tag() takes them. */

    /* Of a T from photographs. */
    double check;      /* How well it agrees with photographs, in dB. 0 if that was not measured. */
    const char *fault; /* Why the check failed, or "": "timing", "movement", "auto-exposure",
                          "saturation", "flicker", "focus", "noise" or "detail". */
    float flicker;     /* How much the photographs' gains varied. That was corrected. */
    float curve; /* How far the camera was from linear, as a fraction of white. So was that. */
    bool has_response; /* The projector's gamma and colour mixing were measured. */

    /* Of a stage. */
    bool has_ground; /* T has the ground's light too, but lumat_relight() turns it into a shadow. */
    bool has_passes; /* Of diffuse, specular and subsurface light. */

    /* Of an imported stage. */
    const char *lamps; /* What it was corrected for, or "". It is JSON: "strengths" has r, g and b
                          for each photograph, or null for one that was left out, and "distance" is
                          in widths, or null if the lamps are far away. */
    double width;      /* Of its picture on the subject, in millimetres. 0 if it is unknown. */
} lumat_transport_info;

LUMAT_API void lumat_transport_describe(const lumat_transport *transport,
                                        lumat_transport_info *info);

/* The camera's picture under a projector pattern: T p, plus the scene's other lights.
 * A NULL pattern is white, and one of another size is resampled by area. */
LUMAT_API lumat_status lumat_relight_pattern(lumat_context *ctx, const lumat_transport *transport,
                                             const lumat_image *pattern, lumat_image **picture);

/* The same through the projector's measured gamma and colour mixing: the photograph that it would
 * give of this pattern, shown as sRGB codes. Fails unless the file has a response. */
LUMAT_API lumat_status lumat_relight_as_projected(lumat_context *ctx,
                                                  const lumat_transport *transport,
                                                  const lumat_image *pattern,
                                                  lumat_image **picture);

/* The dual photograph: what the projector would see if the camera projected `pattern`. */
LUMAT_API lumat_status lumat_dual(lumat_context *ctx, const lumat_transport *transport,
                                  const lumat_image *pattern, lumat_image **picture);

/* Splits T p into the direct light and the rest. `projector` has the x and y of the projector pixel
 * that lights each camera pixel, counted from 0, in its first two channels, or -1 where none does.
 * The brightest lobe of a pixel's light counts as direct, even if it came by a mirror. */
LUMAT_API lumat_status lumat_separate(lumat_context *ctx, const lumat_transport *transport,
                                      const lumat_image *pattern, lumat_image **direct,
                                      lumat_image **bounced, lumat_image **projector);

/* Each camera pixel's distance along the camera's axis, in one channel, or 0 where it has no direct
 * light. `projector` is from lumat_separate(). The unit is the scene's if T came from one, and else
 * the distance between the two devices. It gives LUMAT_ERROR_ARGUMENT unless both fields of view
 * are known, and LUMAT_ERROR_FORMAT if the light does not show where the projector stands. */
LUMAT_API lumat_status lumat_depth(lumat_context *ctx, const lumat_transport *transport,
                                   const lumat_image *projector, lumat_image **depth);

/* Writes those depths as a PLY file of points, coloured by their direct light. The camera is at the
 * origin and looks along -z, with y up. */
LUMAT_API lumat_status lumat_export_points(lumat_context *ctx, const lumat_transport *transport,
                                           const char *path);

/* The slide, from 0 to 1, whose photograph is nearest to `target`. It allows for the ambient light,
 * and for the projector's response if that was measured. If `error` is set, it receives the root
 * mean square of what is left, over the target's. */
LUMAT_API lumat_status lumat_compensate(lumat_context *ctx, const lumat_transport *transport,
                                        const lumat_image *target, lumat_image **slide,
                                        double *error);

/* A stage's dome, which the transport owns. Fails for a projector's T. */
LUMAT_API lumat_status lumat_transport_dome(lumat_context *ctx, const lumat_transport *transport,
                                            const lumat_dome **dome);

typedef struct lumat_frames_opts {
    size_t struct_size;
    bool covered_only; /* Leave the tiles that the subject does not touch as they are. They are
                          right already in a new picture, and in one that only this stage has
                          filled. */
} lumat_frames_opts;

/* T w for each of `frames`, from one reading of a stage. `weights` holds r, g, b for each of its
 * `lights`, one frame after another. The pictures are yours to reuse. They have the camera's size,
 * and receive alpha if they have 4 channels. */
LUMAT_API lumat_status lumat_relight_weights(lumat_context *ctx, const lumat_transport *transport,
                                             const float *weights, uint32_t lights,
                                             lumat_image *const *pictures, size_t frames,
                                             const lumat_frames_opts *opts);

#endif
