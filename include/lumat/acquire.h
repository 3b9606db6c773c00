/* Measuring T from photographs. A rig shows a pattern and returns a picture. A method chooses the
 * patterns, and finds T from the pictures alone. */
#ifndef LUMAT_ACQUIRE_H
#define LUMAT_ACQUIRE_H

#include <lumat/scene.h>
#include <lumat/transport.h>

/* One call at a time may use a rig. What it was made from must outlive it. */
typedef struct lumat_rig lumat_rig;

LUMAT_API void lumat_rig_free(lumat_rig *rig);

/* Projects `pattern`, and sets `*photograph` to a new image in linear light, which lumat frees.
 * Return false to fail the capture. The pattern is in linear light too, so encode it as sRGB to
 * show it. With brackets it is called once for each exposure, in a row. Each photograph is saved
 * until T is stored: see lumat_acquire_opts.photos. */
typedef bool (*lumat_shoot_fn)(void *user, lumat_image *pattern, lumat_image **photograph);

LUMAT_API lumat_status lumat_rig_of_function(lumat_context *ctx, lumat_size projector,
                                             lumat_shoot_fn shoot, void *user, lumat_rig **rig);

/* The number, from 0, of the photograph that a rig's function is being asked for. */
LUMAT_API uint64_t lumat_rig_photograph_number(const lumat_rig *rig);

typedef struct lumat_command_opts {
    size_t struct_size;
    bool keep; /* Keep the folder's files when the capture has succeeded. */
} lumat_command_opts;

/* Runs a shell command for each photograph, with two more arguments: the path of the pattern, a
 * PNG, and the path to write the photograph to. Photographs wait in `folder`, so that the same
 * capture resumes after an interruption. LUMAT_EXPOSURE has the bracket's exposure, in stops. */
LUMAT_API lumat_status lumat_rig_of_command(lumat_context *ctx, lumat_size projector,
                                            const char *command, const char *folder,
                                            const lumat_command_opts *opts, lumat_rig **rig);

typedef struct lumat_photos_opts {
    size_t struct_size;
    bool opencv_order;  /* Gray codes, with the white and black frames anywhere among them. */
    const char *slides; /* A folder of what was projected, in the photographs' order, or NULL. */
} lumat_photos_opts;

/* The photographs in a folder, in natural order. They are of the slides of lumat_write_slides(),
 * unless `opts` says otherwise. Given slides have the projector's size, so `projector` may then be
 * 0 by 0. */
LUMAT_API lumat_status lumat_rig_of_photos(lumat_context *ctx, lumat_size projector,
                                           const char *folder, const lumat_photos_opts *opts,
                                           lumat_rig **rig);

/* The faults of simulated devices. "White" is the floodlit picture's 99th percentile. */
typedef struct lumat_device_opts {
    size_t struct_size;
    float noise;       /* Shot noise at white, as a fraction of it. Read noise is 3% of that. */
    float black_level; /* The projector's black, as a fraction of its white. */
    float clip;        /* Where the camera saturates, as a multiple of white. 0 never does. */
    uint32_t bits;     /* Per channel: up to 8 on the sRGB curve, and linear above. 0 is float. */
    uint32_t seed;
    double defocus, blur; /* Of the projector and the camera: a Gaussian's sigma, in pixels. */
    float room_light;     /* Added to every pixel, as a fraction of white. */
    float flicker; /* The projector and all other light each vary by this, from frame to frame. */
    float ghost;   /* The share of each photograph that is of the slide before. */
    bool tone;     /* The camera has an S-curve, as for a JPEG. */
} lumat_device_opts;

/* Computes each photograph from a projector's T. */
LUMAT_API lumat_status lumat_rig_of_transport(lumat_context *ctx, const lumat_transport *transport,
                                              const lumat_device_opts *devices, lumat_rig **rig);

/* The same, from a T that the first capture traces. */
LUMAT_API lumat_status lumat_rig_of_traced_scene(lumat_context *ctx, const lumat_scene *scene,
                                                 const lumat_capture_opts *opts,
                                                 const lumat_device_opts *devices, lumat_rig **rig);

/* Path-traces each photograph, with 16 paths per pixel by default. */
LUMAT_API lumat_status lumat_rig_of_rendered_scene(lumat_context *ctx, const lumat_scene *scene,
                                                   const lumat_capture_opts *opts,
                                                   const lumat_device_opts *devices,
                                                   lumat_rig **rig);

typedef struct lumat_method_info {
    size_t struct_size; /* Set by the caller. */
    const char *name;   /* The library owns the text. */
    bool is_default;
    bool has_slides;    /* Its patterns are a fixed list, which lumat_write_slides() writes. */
    bool has_threshold; /* It reads lumat_acquire_opts.threshold. */
    bool has_budget;    /* It reads lumat_acquire_opts.photographs. */
} lumat_method_info;

/* The methods count from 0. False if there is no such method. */
LUMAT_API bool lumat_method_describe(uint32_t index, lumat_method_info *info);

typedef struct lumat_acquire_opts {
    size_t struct_size;
    const char *method; /* A name from lumat_method_describe(). NULL is "robust", or
                           "hybrid" for a folder that has a photograph for each of its slides. */
    float threshold;    /* The least light that "adaptive" follows, as a fraction of white.
                           0 takes it from the noise. Lower costs more photographs. */
    float camera_fov, projector_fov; /* Horizontal, in degrees. With both, or with a simulated rig,
                                        the dual is in absolute units. */
    uint64_t photographs; /* For "waves", 32 if 0. The most for "hadamard", where 0 is enough for
                             every pixel. */
    lumat_rect window;    /* The projector's pixels to measure. T is zero elsewhere. 0 is all. */
    lumat_rect crop;      /* The camera's pixels to keep. 0 is all. */
    uint32_t bin;         /* Average this many of them, across and down, into one. */
    uint32_t brackets;    /* Exposures of each slide, two stops apart. At most 9. */
    bool linear;          /* Whole-number codes in the photographs' files are linear. */
    bool no_strict;       /* Store a T that fails its check. Opening it then gives a warning. */

    /* For a function's rig: the folder in which photographs wait until a T that passed its check
     * is stored. Those that it holds already are used, so the same capture resumes. NULL makes a
     * new folder beside the output. */
    const char *photos;
    bool keep_photos; /* They stay there even then. */

    /* How many times a real rig may take photographs again that are plainly bad, such as a repeat
     * of the one before. When those times run out, the capture fails. */
    uint32_t retakes;
} lumat_acquire_opts;

/* Measures T, and writes it as a .lmt file. It reports progress and can be cancelled.
 * If T fails its check, so does the call: any older file stays, and so do the photographs.
 * But "waves" first goes on to "robust", with a warning, on any rig except a folder of photographs.
 * lumat_transport_describe() gives the result of the check. */
LUMAT_API lumat_status lumat_acquire(lumat_context *ctx, lumat_rig *rig,
                                     const lumat_acquire_opts *opts, const char *path);

/* Writes the slides for the method, window and number of photographs in `opts`, as numbered PNG
 * files. "adaptive" has none. If `count` is set it receives their number. */
LUMAT_API lumat_status lumat_write_slides(lumat_context *ctx, const lumat_acquire_opts *opts,
                                          lumat_size projector, const char *folder,
                                          uint64_t *count);

#endif
