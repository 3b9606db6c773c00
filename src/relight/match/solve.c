#include "relight/match/solve.h"

bool environment_cells(Context *ctx, const LightingEnvironment *environment, SkyCells *cells) {
    LightingEnvironment plain = *environment;
    plain.grade = (Grade){0};
    Localized made = {0};
    const Image *panorama = environment_panorama(
        ctx, &plain, &made, environment_size_within(&plain, (Size){512, 256}), false);
    const bool ok = panorama && match_cells(ctx, panorama, cells);
    for (size_t i = 0; ok && environment->grade.is_set && i < pixel_count(cells->size); i++)
        cells->lamps[i].irradiance *= environment->grade.gain;
    image_free(made.panorama);
    return ok;
}

Rgb mean_radiance(const LightResponse *hats, const float *wanted) {
    Rgb given = BLACK, asked = BLACK;
    for (size_t bin = 0; bin < hats->rows; bin++)
        asked += bin_rgb(hats, wanted, bin);
    for (size_t light = 0; light < hats->dome->lights; light++) {
        Rgb sum = BLACK;
        for (size_t bin = 0; bin < hats->rows; bin++)
            sum += bin_rgb(hats, column_at(hats, light), bin);
        given += sum * (float)hats->dome->solid_angles[light];
    }

    /* A channel that the subject hardly reflects takes the others' mean. */
    const Rgb radiance =
        safe_divide(positive_part(asked) + 0.01f * sum3(asked), given + 0.01f * sum3(given));
    return max3(radiance, splat3(1e-20f));
}

bool coarse_response(Context *ctx, const LightResponse *A, uint32_t lights, LightResponse *coarse) {
    SCOPED(sky_cells_free) SkyCells even = {0};
    Rgb irradiances[BASE_LIGHTS];
    if (!match_cells(ctx, NULL, &even) ||
        !hat_columns(ctx, A, &even, 0, lights, coarse, irradiances))
        return false;
    for (size_t light = 0; light < lights; light++) {
        float *column = column_at(coarse, light);
        const float factor = 1 / irradiances[light][0];
        for (size_t i = 0; i < column_floats(coarse); i++)
            column[i] *= factor;
    }
    return true;
}

bool search_for_lamps(Context *ctx, const LightProblem *problem, const LightResponse *coarse,
                      const float *wanted, uint32_t hats, LampSearch *search) {
    const LightResponse *A = problem->A;
    SCOPED(light_response_free) LightResponse smooth = {0};
    return (hats == 0 || coarse_response(ctx, coarse, hats, &smooth)) &&
           lamp_search_new(ctx, A, smooth.columns, hats, search) &&
           ((hats == 0 && problem->new_lamps == 0) ||
            find_lamps(ctx, search, A->dome->lights < coarse->dome->lights ? A : coarse, wanted,
                       problem->new_lamps));
}

bool fit_with_lamps(Context *ctx, const LightProblem *problem, LampSearch *search, Rgb radiance,
                    Priors priors, LightFit *fit) {
    const LightResponse *A = problem->A;
    const size_t first = fit->count;
    const Rgb unit = 4 * PI * radiance;
    SCOPED_MEMORY float *column = new_columns(ctx, A, 1);
    if (!column)
        return false;
    for (int pass = 0; pass < 2; pass++) {
        memcpy(column, problem->wanted, column_floats(A) * sizeof(float));
        if (fit->residual > 0)
            add_fitted(fit, first, -1, column);
        if (!polish_lamps(ctx, search, column, 0.015f))
            return false;
        for (size_t k = 0; k < search->count; k++) {
            DistantLamp white = search->lamps[k];
            white.irradiance = WHITE;
            if (!lamp_column(ctx, A, &white, column))
                return false;
            set_unknown(fit, first + k, (Unknown){BLACK, 1, 0.05f}, column, unit,
                        pass > 0 ? strength_of(fit, first + k)
                                 : search->lamps[k].irradiance / unit);
        }
        if (!solve_fit(ctx, fit, problem->wanted, priors, 3))
            return false;
    }
    for (size_t k = 0; k < search->count; k++)
        search->lamps[k].irradiance = unit * strength_of(fit, first + k);
    return true;
}

/* A file's numbers stay short, and so does a page's request. */
static double to_digits(double x, double largest_beside, int digits) {
    const double unit = pow(10, digits - 1 - floor(log10(largest_beside)));
    return largest_beside > 1e-25 ? round(x * unit) / unit + 0.0 : 0;
}

void keep_colour(double kept[3], Rgb colour) {
    for (size_t c = 0; c < 3; c++)
        kept[c] = to_digits(colour[c], largest(abs3(colour)), 4);
}

void keep_gain(Rgb gain, FoundLight *found) {
    found->gain = to_digits(sum3(gain) / 3, sum3(gain) / 3, 4);
    keep_colour(found->tint, found->gain > 0 ? gain / (float)found->gain : WHITE);
    found->value.gain = &found->gain, found->value.tint = found->tint;
}

bool keep_lamps(Context *ctx, const LampSearch *search, double rotate, FoundLight *found) {
    const Frame turn = frame_turned(rotate);
    for (size_t k = 0; k < search->count; k++) {
        const DistantLamp *lamp = &search->lamps[k];
        lumat_lamp kept = {.degrees = to_digits(lamp->radius * 360 / M_PI, 10, 3)};
        keep_colour(kept.direction, to_local(&turn, lamp->direction));
        keep_colour(kept.irradiance, lamp->irradiance);
        if (!LIST_PUSH(ctx, &found->lamps, kept))
            return false;
    }
    found->value.lamps = found->lamps.items, found->value.lamp_count = found->lamps.count;
    return true;
}
