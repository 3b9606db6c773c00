/* Paths from a projector. Each vertex is connected to the camera, and splatted on its film. */
#pragma once

#include "base/jobs/parallel.h"
#include "trace/render/beam.h"
#include "trace/render/film.h"

typedef struct {
    const World *world;
    const Beam *beam;
    const Pinhole *camera;
    const Film *film;
    Sampling sampling;
    bool swapped; /* The beam stands for a camera, so its paths carry radiance. */
} LightPaths;

typedef bool LightPathsFunction(Context *ctx, LightPaths *job, Progress progress);
DECLARE_PER_ISA(LightPathsFunction, trace_light_paths);
