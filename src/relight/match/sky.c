/* A whole new lighting: a sky that is linear between a dome's lights, and lamps. */
#include "relight/match/solve.h"

/* A sky beside lamps that were asked for has few hats, so that it leaves the lamps their light. */
enum { SMOOTH_HATS = 42 };

static const Priors PRIORS = {.smooth = 5e-4f, .colour = 4, .least_residual = 1e-4f};

/* Of the mean radiance. Below it, a dark part of the sky is smoothed no harder. */
static const float FLOOR = 0.05f;

static int strongest_first(const void *a, const void *b) {
    const float first = sum3(((const DistantLamp *)a)->irradiance),
                second = sum3(((const DistantLamp *)b)->irradiance);
    return (first < second) - (first > second);
}

/* Declare it SCOPED(sky_fit_free). */
typedef struct {
    LampSearch search;
    LightFit fit;
} SkyFit;

static void sky_fit_free(SkyFit *sky) {
    lamp_search_free(&sky->search);
    light_fit_free(&sky->fit);
}

static bool fit_sky(Context *ctx, const LightProblem *problem, const LightResponse *coarse,
                    const LightResponse *hats, Rgb radiance, uint32_t ignored, SkyFit *sky) {
    if (!search_for_lamps(ctx, problem, coarse, problem->wanted, ignored, &sky->search) ||
        !light_fit_new(ctx, problem->A, hats->dome->lights + sky->search.count, &sky->fit) ||
        !link_unknowns(ctx, &sky->fit, 0, hats->dome))
        return false;
    for (size_t i = 0; i < hats->dome->lights; i++) {
        const float solid_angle = (float)hats->dome->solid_angles[i];
        set_unknown(&sky->fit, i, (Unknown){BLACK, solid_angle / (4 * PI), FLOOR},
                    column_at(hats, i), radiance * solid_angle,
                    splat3(sky->search.count > 0 ? 0.1f : 1));
    }
    return fit_with_lamps(ctx, problem, &sky->search, radiance, PRIORS, &sky->fit);
}

bool solve_for_sky(Context *ctx, const LightProblem *problem, FoundLight *found, float *predicted) {
    const LightResponse *A = problem->A;
    SCOPED(light_response_free) LightResponse coarse = {0};
    SCOPED(light_response_free) LightResponse smooth = {0};
    SCOPED(sky_fit_free) SkyFit best = {0};
    const LightResponse *hats = problem->new_lamps ? &smooth : &coarse;
    if (!coarse_response(ctx, A, A->dome->lights < BASE_LIGHTS ? DEFAULT_LIGHTS : BASE_LIGHTS,
                         &coarse) ||
        (problem->new_lamps && !coarse_response(ctx, &coarse, SMOOTH_HATS, &smooth)))
        return false;
    const Rgb radiance = mean_radiance(hats, problem->wanted);
    if (!fit_sky(ctx, problem, &coarse, hats, radiance, smooth_hats(A), &best))
        return false;

    /* On a matte ball, a sky of many hats can stand for nearly all of a lamp. So lamps that were
     * asked for are also sought beside simpler skies. */
    for (uint32_t ignored = smooth_hats(A); problem->new_lamps > 0 && ignored > 0;) {
        SCOPED(sky_fit_free) SkyFit other = {0};
        ignored = ignored > 12 ? 12 : 0;
        if (!fit_sky(ctx, problem, &coarse, hats, radiance, ignored, &other))
            return false;
        if (other.fit.residual < best.fit.residual) {
            const SkyFit worse = best;
            best = other, other = worse;
        }
    }
    add_fitted(&best.fit, best.fit.count, 1, predicted);
    for (size_t i = 0; i < hats->dome->lights; i++)
        keep_colour(found->fill[i].at, radiance * strength_of(&best.fit, i));
    found->value.fill = found->fill, found->value.fill_count = hats->dome->lights;
    LampSearch *search = &best.search;
    qsort(search->lamps, search->count, sizeof *search->lamps, strongest_first);
    while (!problem->new_lamps && search->count > 0 &&
           is_black(search->lamps[search->count - 1].irradiance))
        search->count--;
    return keep_lamps(ctx, search, 0, found);
}
