/* A projector that shows a slide, and the paths that start from its pixels. */
#pragma once

#include "base/parallel.h"
#include "integrator/film.h"

/* Free it with beam_free(). */
typedef struct {
    Pinhole device;
    Texture slide;
    Image *pattern;       /* The slide's bitmap, if the beam made one. */
    Rgb intensity;        /* On the axis, for a white slide. */
    uint64_t *first_path; /* Pixel i starts paths first_path[i] to first_path[i + 1]. */
    double flux;          /* Summed over the channels. */
} Beam;

/* `own_slide` is shown unless there is a `pattern`. With neither, the slide is white.
 * About `paths` are shared between the pixels by their brightness. */
bool beam_new(Context *ctx, const Pinhole *device, Rgb scale, const Texture *own_slide,
              const Image *pattern, double paths, Beam *beam);
void beam_free(Beam *beam);

static inline float beam_paths(const Beam *beam, size_t pixel) {
    return (float)(beam->first_path[pixel + 1] - beam->first_path[pixel]);
}

/* The intensity on the axis, times the slide at a place on it. */
static inline Rgb beam_light(const Beam *beam, Vec2 film) {
    const Size size = beam->device.size;
    const TexturePoint at = {WHITE, {film.x / (float)size.width, film.y / (float)size.height}};
    return beam->intensity * texture_value(&beam->slide, &at);
}

/* Paths from the beam, links each vertex to the camera, and splats its share on the film. */
typedef struct {
    const World *world;
    const Beam *beam;
    const Pinhole *camera;
    const Film *film;
    Sampling sampling;
    bool adjoint;
} BeamTrace;

bool beam_trace(Context *ctx, BeamTrace *trace, Progress progress);
