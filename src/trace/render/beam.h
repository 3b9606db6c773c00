/* A projector that shows a slide, and how many light paths start from each of its pixels. */
#pragma once

#include "scene/texture_lookup.h"
#include "trace/path/mirror_map.h"

/* Free it with beam_free(). */
typedef struct {
    Pinhole device;
    Texture slide;
    Image *pattern; /* The slide's bitmap, if the beam made one. */
    Rgb intensity;  /* On the axis, for a white slide. */
    double flux;    /* Summed over the channels. */

    float *paths;         /* Each pixel's expected count, which need not be whole. */
    uint64_t *first_path; /* Pixel i starts those from first_path[i] to first_path[i + 1]. */
    MirrorMap mirrors;
} Beam;

/* `own_slide` is shown unless there is a `pattern`. With neither, the slide is white. */
bool beam_new(Context *ctx, const Pinhole *device, Rgb scale, const Texture *own_slide,
              const Image *pattern, Beam *beam);
void beam_free(Beam *beam);

/* Gives the pixels light paths, where those do better than the camera's own. */
bool beam_plan_paths(Context *ctx, const World *world, const Pinhole *camera,
                     const Sampling *sampling, Beam *beam);

/* The intensity on the axis, times the slide at places on it. */
INLINE Spectrum beam_light(const Beam *beam, Point2 film) {
    const Size size = beam->device.size;
    const TexturePoint at = {{film.x / (float)size.width, film.y / (float)size.height}};
    return v_mul(v_splat(beam->intensity), texture_value(&beam->slide, &at));
}

static inline uint64_t beam_path_count(const Beam *beam) {
    return beam->first_path[pixel_count(beam->device.size)];
}
