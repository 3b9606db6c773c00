/* Scenes, and what the path tracer makes of them: pictures and transport matrices.
 * The tracing calls are slow. They report progress and can be cancelled. A long capture or
 * stage that was interrupted goes on when it is called again with the same path. */
#ifndef LUMAT_SCENE_H
#define LUMAT_SCENE_H

#include <lumat/lighting.h>

/* Geometry, materials, lights and a camera, ready for rays. Threads may share a scene. */
typedef struct lumat_scene lumat_scene;

/* A level, diffuse floor. In a stage it catches the subject's shadow. */
typedef struct lumat_ground {
    double height; /* Its y. */
    float albedo[3];
} lumat_ground;

typedef struct lumat_scene_opts {
    size_t struct_size;
    const char *const *defines; /* "name=value" strings that set the XML's $name. */
    size_t define_count;
    const double *eye;          /* x, y, z of the camera. A mesh with no camera is seen from +Z. */
    double fov;                 /* In degrees, on the picture's smaller axis. 0 frames a mesh. */
    const lumat_ground *ground; /* Added to the scene, unless it is NULL. */
    const double *look_at;      /* x, y, z that the camera aims at. NULL is the subject's middle. */

    /* One of the file's cameras, by its name or its number from 0, or a Nuke .chan file. With none
     * of this, `eye`, `look_at` and `fov`, the file's first camera is used. */
    const char *shot_camera;

    /* The frame's number, which also replaces #### in the name. NULL leaves all at rest. */
    const uint32_t *frame;
    const uint32_t *frames; /* The first and last of its sequence, which share one framing. */
    double fps;             /* Frame N is at N / fps seconds. 0 means 24. */
    const char *animation;  /* NULL plays each that moves nothing which an earlier one does. */

    const char *const *materials; /* "name=file.xml" strings. Each file holds a <bsdf>. */
    size_t material_count;
} lumat_scene_opts;

/* `name` is a Mitsuba 3 XML file, a mesh (glTF, FBX, OBJ), builtin:room or builtin:still-life. */
LUMAT_API lumat_status lumat_scene_open(lumat_context *ctx, const char *name,
                                        const lumat_scene_opts *opts, lumat_scene **scene);

/* Makes an open scene another frame of its sequence. Give it the same name and options, but for the
 * frame and the definitions. It keeps its textures and its framing. No other call may be using the
 * scene. A failure leaves it as it was. */
LUMAT_API lumat_status lumat_scene_reload(lumat_context *ctx, lumat_scene *scene, const char *name,
                                          const lumat_scene_opts *opts);
LUMAT_API void lumat_scene_free(lumat_scene *scene);

typedef struct lumat_sampling {
    uint32_t spp;      /* Paths per pixel. 0 takes the scene's count, or else the call's default.
                          Time grows in step, and four times as many at least halve the noise. */
    uint32_t seed;     /* The same seed gives the same bytes. */
    int32_t max_depth; /* Segments per path: 2 is direct light, -1 has no limit, and 0 takes the
                          scene's depth. */
} lumat_sampling;

typedef struct lumat_render_opts {
    size_t struct_size;
    lumat_sampling sampling;    /* 64 paths by default. */
    lumat_size size;            /* Of the picture. 0 takes the size of the device that sees. */
    lumat_size camera;          /* Before any swap. 0 takes the film's size. */
    lumat_size projector;       /* Before any swap. 0 takes the slide's size. */
    const lumat_image *pattern; /* Replaces the slide. Under `swap` the default is white. */
    lumat_lighting *lighting;   /* Replaces the scene's lights. The picture is then RGBA, unless the
                               lighting has a background or a plate. */
    bool swap;                  /* Exchange camera and projector, and leave out the other lights. */
    bool latlong;               /* See a panorama in the world's axes, 1024x512 by default. */
    const double *at;           /* x, y, z of that view. NULL takes the camera's position. */
    bool denoise;               /* Filter bounced and subsurface light, as a stage does. */
} lumat_render_opts;

LUMAT_API lumat_status lumat_render(lumat_context *ctx, const lumat_scene *scene,
                                    const lumat_render_opts *opts, lumat_image **picture);

/* Part `index` of `count` of a job, from 1, for lumat_merge() to join. Zeros are the whole job. */
typedef struct lumat_shard {
    uint32_t index, count;
} lumat_shard;

typedef struct lumat_capture_opts {
    size_t struct_size;
    lumat_sampling sampling; /* From each pixel of both devices. 256 paths by default. */
    lumat_size camera;       /* 0 takes the film's size. */
    lumat_size projector;    /* 0 takes the slide's size. */
    lumat_shard shard;       /* For lumat_capture() only. */
    const char *resume; /* Where a long job keeps its work until it succeeds. NULL is PATH.resume
                           for lumat_capture(), and nowhere for a rig. */
} lumat_capture_opts;

/* Traces T from the scene's one projector to its camera, and writes it as a .lmt file. */
LUMAT_API lumat_status lumat_capture(lumat_context *ctx, const lumat_scene *scene,
                                     const lumat_capture_opts *opts, const char *path);

typedef struct lumat_stage_opts {
    size_t struct_size;
    lumat_sampling sampling; /* 16 paths by default, each lit by every light. */
    lumat_size size;         /* 0 takes the film's size. */
    uint32_t lights;         /* 12, 42, 162, 642 or 2562. 0 means 162. */
    bool soft; /* Each light has its hat function as its shape. They then tile the sphere, cast
                  soft shadows and show in mirrors. Tracing takes several times as long. */
    lumat_shard shard;
    double psnr;     /* Above 0, write the compressed form directly, as lumat_compress() would. */
    bool no_denoise; /* Leave bounced and subsurface light unfiltered. */
    bool dome_only;  /* Leave out the scene and the bounced light, which sharp relighting needs. */
    const char *record; /* A file to note the finished job in. While it and the stage are as they
                           were left, the same job does nothing. It may be NULL. */
    bool passes; /* Also store diffuse, specular and subsurface light. It takes about three times as
                    long. */

    /* Another frame's stage, and its record. If that was the very same job, it is copied. */
    const char *earlier, *earlier_record;
} lumat_stage_opts;

/* Traces one basis image per dome light, and writes them as a .lmt file, with the scene's meshes
 * and textures. The scene's own lights are ignored. */
LUMAT_API lumat_status lumat_stage(lumat_context *ctx, const lumat_scene *scene,
                                   const lumat_stage_opts *opts, const char *path);

#endif
