#include "lighting/environment.h"

#include "image/panorama/panorama.h"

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

static bool ungraded_weights(Context *ctx, const LightingEnvironment *environment, const Dome *dome,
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

bool environment_weights(Context *ctx, const LightingEnvironment *environment, const Dome *dome,
                         float rotate, float *weights, Coverage *coverage) {
    const Grade *grade = &environment->grade;
    if (is_even(grade)) {
        const bool ok = ungraded_weights(ctx, environment, dome, rotate, weights, coverage);
        for (size_t k = 0; ok && grade->is_set && k < 3 * (size_t)dome->lights; k++)
            weights[k] *= grade->gain[k % 3];
        return ok;
    }
    Localized made = {0};
    const Size size = environment_size_within(environment, (Size){512, 256});
    const LightingEnvironment seen = {environment_panorama(ctx, environment, &made, size, false)};
    const bool ok = seen.panorama && ungraded_weights(ctx, &seen, dome, rotate, weights, coverage);
    if (coverage)
        coverage->unseen = made.unseen;
    image_free(made.panorama);
    return ok;
}

/* It takes the panorama, which may be NULL. */
static Image *with_grade(Context *ctx, const LightingEnvironment *environment, Image *panorama) {
    SCOPED_IMAGE Image *plain = panorama;
    return plain && environment->grade.is_set ? panorama_graded(ctx, plain, &environment->grade)
                                              : TAKE(plain);
}

Size environment_size_within(const LightingEnvironment *environment, Size most) {
    if (!environment->set || !environment->set->projection.probes)
        return most;
    const Size full = environment->set->projection.probes[0].panorama->size;
    return full.width <= most.width ? full : most;
}

const Image *environment_panorama(Context *ctx, const LightingEnvironment *environment,
                                  Localized *kept, Size size, bool preview) {
    if (environment->panorama && !environment->grade.is_set)
        return environment->panorama;
    if (environment->panorama) {
        if (!kept->panorama || kept->stamp != environment->stamp) {
            image_free(kept->panorama);
            *kept = (Localized){environment->stamp,
                                panorama_graded(ctx, environment->panorama, &environment->grade)};
        }
        return kept->panorama;
    }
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

    const Size had =
        kept->panorama && kept->stamp == environment->stamp ? kept->panorama->size : (Size){0};
    if (preview ? had.width >= size.width : same_size(had, size))
        return kept->panorama;
    image_free(kept->panorama);
    kept->stamp = environment->stamp;
    return kept->panorama = with_grade(ctx, environment,
                                       localize(ctx, &view, size, WHOLE_SPHERE, &kept->unseen));
}

Primaries environment_primaries(const LightingEnvironment *environment) {
    return environment->panorama ? environment->panorama->primaries
           : environment->set    ? environment->set->projection.primaries
                                 : (Primaries){0};
}

/* With two texels to a pixel, and a margin for interpolation. */
static Image *localize_for(Context *ctx, const LightingEnvironment *environment, Size full,
                           const Pinhole *camera, float rotate) {
    const float angle = pixel_cone(camera).angle;
    const double scale = fmin(4 * M_PI / fmax(angle, 1e-9) / full.width, 1);
    const Size size = {(uint32_t)ceil(scale * full.width), (uint32_t)ceil(scale * full.height)};
    const float across = max_f(camera->centre.x, (float)camera->size.width - camera->centre.x),
                down = max_f(camera->centre.y, (float)camera->size.height - camera->centre.y);
    const Frame turn = frame_turned(rotate);
    const Cone cone = {to_local(&turn, camera->axes.n),
                       atanf(angle * hypotf(across, down)) + 4 * PI / (float)size.height};
    View view;
    return view_new(ctx, environment->set, environment->at, &view)
               ? with_grade(ctx, environment, localize(ctx, &view, size, cone, &(double){0}))
               : NULL;
}

const Image *environment_backdrop(Context *ctx, const LightingEnvironment *environment,
                                  Localized *kept, const Pinhole *camera, float rotate,
                                  Image **made) {
    enum { WIDEST_WHOLE = 1024 }; /* Up to here it is quick to localize all, and keep it. */
    const Size full = environment_size_within(environment, (Size){UINT32_MAX, 0});
    if (full.height == 0 || full.width <= WIDEST_WHOLE)
        return environment_panorama(ctx, environment, kept, (Size){0, 0}, false);
    return *made = localize_for(ctx, environment, full, camera, rotate);
}

/* A texel at a lamp's edge may look past it at a far wall, so the nearest of several rays counts.
 */
void place_on_set(const View *view, float texel, double scale, VirtualLamp *lamp) {
    enum { RAYS = 5 };
    static const Vec2 OFFSETS[RAYS] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    static const float CLEARLY_NEARER =
        0.8f; /* Any more, and a slanted wall would pass for a step. */
    const Frame frame = frame_around(lamp->direction);
    ProxyHit hits[PACKET_RAYS];
    for (size_t k = 0; k < RAYS; k++)
        hits[k].direction =
            normalize(to_world(&frame, (Vec3){OFFSETS[k].x * texel, OFFSETS[k].y * texel, 1}));
    proxy_intersect(&view->set->proxy, view->position, hits, first_rays(RAYS));
    const ProxyHit *hit = hits;
    for (size_t k = 1; k < RAYS; k++)
        hit = hits[k].distance < CLEARLY_NEARER * hit->distance ? &hits[k] : hit;
    if (is_sky(hit) || !(hit_jacobian(hit) > 0))
        return;
    lamp->nearness = (float)fmin(scale / hit->distance, 1e12);
    lamp->normal = hit->normal;
}
