/* What a projector sends through places on its slide. */
#pragma once

#include "integrator/beam.h"
#include "scene/texture_lookup.h"

/* The intensity on the axis, times the slide. */
INLINE Spectrum beam_light(const Beam *beam, Point2 film) {
    const Size size = beam->device.size;
    const TexturePoint at = {{film.x / (float)size.width, film.y / (float)size.height},
                             v_splat(WHITE)};
    return v_mul(v_splat(beam->intensity), texture_value(&beam->slide, &at));
}
