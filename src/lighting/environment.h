/* The light from all round the subject: a panorama, or a set seen from a position in it. */
#pragma once

#include "base/math/pinhole.h"
#include "image/panorama/panorama.h"
#include "lighting/grade.h"
#include "lighting/set/view.h"
#include "trace/stage/light_table.h"
#include "transport/dome/dome.h"

#include <lumat/set.h>

/* It borrows one of `panorama` and `set`, or is dark. */
typedef struct {
    const Image *panorama;
    const lumat_set *set;
    lumat_position at;
    uint64_t stamp; /* It changes whenever the light does. */

    /* If set, tracing takes only the texels of its panorama that have this label. */
    const uint8_t *labels;
    Size labelled;
    uint8_t label;

    Grade grade;
} LightingEnvironment;

/* Whether its labels, if it has any, let tracing take the light from a direction. */
static inline bool is_wanted(const LightingEnvironment *environment, Vec3 direction) {
    return !environment->labels ||
           environment->labels[panorama_cell(environment->labelled, direction)] ==
               environment->label;
}

/* The latest panorama that was made of a set, or graded. Start it zeroed, and free its panorama. */
typedef struct {
    uint64_t stamp;
    Image *panorama;
    double unseen;
} Localized;

/* What an environment's weights or panorama miss, as shares from 0 to 1. */
typedef struct {
    double unseen;  /* Of the sphere: what no panorama on the set saw. */
    double outside; /* Of the energy: what falls where the dome has no light. */
} Coverage;

/* Fills r, g, b for each light. `rotate` is in degrees about +Y. `coverage` may be NULL, which
 * saves a second pass for a dome with a rim. */
bool environment_weights(Context *ctx, const LightingEnvironment *environment, const Dome *dome,
                         float rotate, float *weights, Coverage *coverage);

/* The size of a set's first panorama, or `most` if that is smaller. */
Size environment_size_within(const LightingEnvironment *environment, Size most);

/* The panorama at the subject, which is borrowed or `kept`. A set is localized at `size`,
 * or at its first panorama's size if that is 0. For a `preview`, `size` only limits the work. */
const Image *environment_panorama(Context *ctx, const LightingEnvironment *environment,
                                  Localized *kept, Size size, bool preview);

/* A panorama that is right wherever the camera looks. Of a large one on a set, no more than that is
 * localized, and `made` then receives the result to free. */
const Image *environment_backdrop(Context *ctx, const LightingEnvironment *environment,
                                  Localized *kept, const Pinhole *camera, float rotate,
                                  Image **made);

Primaries environment_primaries(const LightingEnvironment *environment);

/* Gives a lamp of the subject's panorama its nearness and normal on the set. `texel` is an angle.
 */
void place_on_set(const View *view, float texel, double scale, VirtualLamp *lamp);
