/* The light that paths from the camera find, added to the film. */
#pragma once

#include "trace/light/lights.h"
#include "trace/render/beam.h"
#include "trace/render/film.h"
#include "transport/stage/stage.h"

/* One picture of a world: what sees it, and what lights it. Declare it SCOPED(render_job_free). */
typedef struct {
    const World *world;
    Sampling sampling;
    Pinhole camera;
    Filter filter;
    Lights lights;
    LIST(Beam) beams;
    bool swapped;     /* The camera stands for a projector, so its paths carry importance. */
    bool latlong;     /* The camera has only a position and a size, and sees the whole sphere. */
    bool hides_sky;   /* Where the camera sees no surface, the picture is black. */
    bool hides_lamps; /* The camera looks through shapes that emit. */
    bool has_alpha;
    bool denoise;
} RenderJob;

static inline void render_job_free(RenderJob *job) {
    lights_free(&job->lights);
    for (size_t i = 0; i < job->beams.count; i++)
        beam_free(&job->beams.items[i]);
    free(job->beams.items);
}

/* Traces some of the pixels, on this thread. It touches the film within the filter's radius of
 * them, where no other thread may be at work. */
typedef bool CameraPathsFunction(Context *ctx, const RenderJob *job, Film *film, Window window);
DECLARE_PER_ISA(CameraPathsFunction, trace_camera_paths);

static inline bool trace_camera_paths(Context *ctx, const RenderJob *job, Film *film,
                                      Window window) {
    return FOR_ISA(job->world->isa, trace_camera_paths)(ctx, job, film, window);
}
