/* A whole new lighting: a sky that is linear between a dome's lights, and lamps. */
#include "relight/match/solve.h"

/* A sky beside lamps that were asked for has few hats, so that it leaves the lamps their light. */
enum { SMOOTH_HATS = 42 };

static Priors PRIORS = {.smooth = 3e-3f, .colour = 3, .least_residual = 1e-4f};
static float FLOOR = 0.1f;

static int strongest_first(const void *a, const void *b) {
    const float first = sum3(((const DistantLamp *)a)->irradiance),
                second = sum3(((const DistantLamp *)b)->irradiance);
    return (first < second) - (first > second);
}

bool solve_for_sky(Context *ctx, const LightProblem *problem, FoundLight *found, float *predicted) {
    const LightResponse *A = problem->A;
    if (getenv("MS"))
        PRIORS.smooth = atof(getenv("MS"));
    if (getenv("MC"))
        PRIORS.colour = atof(getenv("MC"));
    if (getenv("MF"))
        FLOOR = atof(getenv("MF"));
    SCOPED(light_response_free) LightResponse coarse = {0};
    SCOPED(light_response_free) LightResponse smooth = {0};
    SCOPED(lamp_search_free) LampSearch search = {0};
    SCOPED(light_fit_free) LightFit fit = {0};
    const LightResponse *hats = problem->new_lamps ? &smooth : &coarse;
    if (!coarse_response(ctx, A, A->dome->lights < BASE_LIGHTS ? DEFAULT_LIGHTS : BASE_LIGHTS,
                         &coarse) ||
        (problem->new_lamps && !coarse_response(ctx, &coarse, SMOOTH_HATS, &smooth)) ||
        !search_for_lamps(ctx, problem, &coarse, problem->wanted, &search) ||
        !light_fit_new(ctx, A, hats->dome->lights + search.count, &fit) ||
        !link_unknowns(ctx, &fit, 0, hats->dome))
        return false;
    const size_t lights = hats->dome->lights;
    const Rgb radiance = mean_radiance(hats, problem->wanted);
    for (size_t i = 0; i < lights; i++) {
        const float solid_angle = (float)hats->dome->solid_angles[i];
        set_unknown(&fit, i, (Unknown){BLACK, solid_angle / (4 * PI), FLOOR}, column_at(hats, i),
                    radiance * solid_angle, splat3(search.count > 0 ? 0.3f : 1));
    }
    if (!fit_with_lamps(ctx, problem, &search, radiance, PRIORS, &fit))
        return false;
    add_fitted(&fit, fit.count, 1, predicted);
    for (size_t i = 0; i < lights; i++)
        keep_colour(found->fill[i].at, radiance * strength_of(&fit, i));
    found->value.fill = found->fill, found->value.fill_count = lights;
    qsort(search.lamps, search.count, sizeof *search.lamps, strongest_first);
    while (!problem->new_lamps && search.count > 0 &&
           is_black(search.lamps[search.count - 1].irradiance))
        search.count--;
    return keep_lamps(ctx, &search, 0, found);
}
