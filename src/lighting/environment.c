#include "lighting/environment.h"

#include "image/panorama/panorama.h"
#include "lighting/set/view.h"
#include "transport/dome/dome.h"

void environment_free(LightingEnvironment *environment) {
    image_free(TAKE(environment->localized));
    environment->localized_unseen = 0;
}

void environment_replace(LightingEnvironment *environment, const Image *panorama,
                         const lumat_set *set) {
    environment_free(environment);
    environment->panorama = panorama;
    environment->set = set;
    environment->version++;
}

void environment_move(LightingEnvironment *environment, lumat_position at) {
    const double *before = environment->at.at;
    if (at.at[X] != before[X] || at.at[Y] != before[Y] || at.at[Z] != before[Z]) {
        environment_free(environment);
        environment->version++;
    }
    environment->at = at;
}

/* The energy and the unseen share of the whole sphere. */
static bool measure_sphere(Context *ctx, const View *view, double *energy, double *unseen) {
    enum { LIGHTS = 12 };
    SCOPED(dome_release) Dome *sphere = dome_geodesic(ctx, LIGHTS);
    float weights[3 * LIGHTS];
    if (!sphere || !set_weights(ctx, view, sphere, 0, weights, unseen))
        return false;
    *energy = dome_energy(sphere, weights);
    return true;
}

static bool localized_weights(Context *ctx, const LightingEnvironment *environment,
                              const Dome *dome, float rotate, float *weights, Coverage *coverage) {
    View view;
    double energy = 0, unseen = 0, unseen_in_dome;
    if (!view_new(ctx, environment->set, environment->at, &view) ||
        (coverage && dome->has_rim && !measure_sphere(ctx, &view, &energy, &unseen)) ||
        !set_weights(ctx, &view, dome, rotate, weights, &unseen_in_dome))
        return false;
    if (coverage)
        *coverage = (Coverage){dome->has_rim ? unseen : unseen_in_dome,
                               share_outside(dome, weights, energy)};
    return true;
}

bool environment_weights(Context *ctx, const LightingEnvironment *environment, const Dome *dome,
                         float rotate, float *weights, Coverage *coverage) {
    if (environment->set)
        return localized_weights(ctx, environment, dome, rotate, weights, coverage);
    const Image *panorama = environment->panorama;
    if (!panorama)
        memset(weights, 0, dome->lights * sizeof(float[3]));
    else if (!dome_weights(ctx, dome, panorama, rotate, weights))
        return false;
    if (coverage)
        *coverage = (Coverage){0};
    if (coverage && panorama && dome->has_rim)
        coverage->outside = share_outside(dome, weights, panorama_energy(panorama));
    return true;
}

Size environment_size_within(const LightingEnvironment *environment, Size most) {
    if (!environment->set || !environment->set->projection.probes)
        return most;
    const Size full = environment->set->projection.probes[0].panorama->size;
    return full.width <= most.width ? full : most;
}

const Image *environment_panorama(Context *ctx, LightingEnvironment *environment, Size size,
                                  bool preview) {
    if (environment->panorama)
        return environment->panorama;
    if (!environment->set) {
        record_failure(ctx, LUMAT_ERROR_ARGUMENT, "the lighting has no panorama or set to show");
        return NULL;
    }
    View view;
    if (!view_new(ctx, environment->set, environment->at, &view))
        return NULL;
    const Size full = environment->set->projection.probes[0].panorama->size;
    if (same_size(size, (Size){0, 0}) || (preview && full.width <= size.width))
        size = full;

    const Image *kept = environment->localized;
    if (kept && (preview ? kept->size.width >= size.width : same_size(kept->size, size)))
        return kept;
    environment_free(environment);
    environment->localized =
        localize(ctx, &view, size, WHOLE_SPHERE, &environment->localized_unseen);
    return environment->localized;
}

Primaries environment_primaries(const LightingEnvironment *environment) {
    return environment->panorama ? environment->panorama->primaries
           : environment->set    ? environment->set->projection.primaries
                                 : (Primaries){0};
}

/* With two texels to a pixel, and a margin for interpolation. */
static Image *localize_for(Context *ctx, const LightingEnvironment *environment, Size full,
                           const Pinhole *camera, float rotate) {
    const double scale = fmin(4 * M_PI / fmax(camera->pitch, 1e-9) / full.width, 1);
    const Size size = {(uint32_t)ceil(scale * full.width), (uint32_t)ceil(scale * full.height)};
    const float across = max_f(camera->centre.x, (float)camera->size.width - camera->centre.x),
                down = max_f(camera->centre.y, (float)camera->size.height - camera->centre.y);
    const Frame turn = frame_turned(rotate);
    const Cone cone = {to_local(&turn, camera->axes.n),
                       atanf(camera->pitch * hypotf(across, down)) + 4 * PI / (float)size.height};
    View view;
    return view_new(ctx, environment->set, environment->at, &view)
               ? localize(ctx, &view, size, cone, &(double){0})
               : NULL;
}

const Image *environment_backdrop(Context *ctx, LightingEnvironment *environment,
                                  const Pinhole *camera, float rotate, Image **made) {
    enum { WIDEST_WHOLE = 1024 };
    const Size full = environment_size_within(environment, (Size){UINT32_MAX, 0});
    if (full.height == 0 || full.width <= WIDEST_WHOLE)
        return environment_panorama(ctx, environment, (Size){0, 0}, false);
    return *made = localize_for(ctx, environment, full, camera, rotate);
}
