/* The smallest change to a lighting. The unknowns are its gel, its fill, and each of its lamps. */
#include "relight/match/solve.h"

/* Lamps after these keep their strength. */
enum { MOST_CHANGED_LAMPS = 64 };

static const Priors FOR_PICTURES = {.smooth = 3e-4f,
                                    .colour = 2,
                                    .pull = 0.05f,
                                    .least_residual = 4e-3f},
                    FOR_STROKES = {.smooth = 3e-5f, .colour = 0, .pull = 2e-3f};

/* The gel or the fill. Declare it SCOPED(part_free). */
typedef struct {
    LightResponse hats; /* Of a value of 1. */
    Rgb irradiances[BASE_LIGHTS], starts[BASE_LIGHTS];
    size_t count, first; /* Among the unknowns. */
} Part;

static void part_free(Part *part) { light_response_free(&part->hats); }

static bool part_new(Context *ctx, const LightProblem *problem, const SkyCells *cells,
                     SphereColours start, Rgb absent, Part *part) {
    part->count = start.count > DEFAULT_LIGHTS ? start.count : DEFAULT_LIGHTS;
    return hat_columns(ctx, problem->A, cells, problem->start->rotate, (uint32_t)part->count,
                       &part->hats, part->irradiances) &&
           sphere_colours_at(ctx, start, absent, part->hats.dome, part->starts);
}

static float part_energy(const Part *part) {
    float energy = 0;
    for (size_t i = 0; i < part->count; i++)
        energy += sum3(part->irradiances[i] * part->starts[i]);
    return energy;
}

/* Each unknown is a value over `unit`. */
static bool add_part(Context *ctx, Part *part, Rgb scale, Rgb unit, float energy, LightFit *fit) {
    part->first = fit->count;
    for (size_t i = 0; i < part->count; i++) {
        const Rgb start = part->starts[i] / unit;
        set_unknown(fit, fit->count,
                    (Unknown){start, sum3(part->irradiances[i] * unit * scale) / energy, 0.5f},
                    column_at(&part->hats, i), unit * scale, start);
    }
    return part->count == 0 || link_unknowns(ctx, fit, part->first, part->hats.dome);
}

bool lighting_column(Context *ctx, const LightResponse *A, const Lighting *lighting,
                     float *column) {
    SCOPED_MEMORY float *weights = allocate(ctx, A->dome->lights, sizeof(float[3]));
    SCOPED_MEMORY Rgb *E = allocate(ctx, A->dome->lights, sizeof(Rgb));
    Lighting rest = *lighting;
    rest.weights = NULL;
    if (!weights || !E || !lighting_weights(ctx, &rest, A->dome, weights, NULL))
        return false;
    for (size_t light = 0; light < A->dome->lights; light++)
        E[light] = load3(weights + 3 * light) * (float)A->dome->solid_angles[light];
    light_column(A, E, column);
    return true;
}

/* What is wanted of the parts that can change. A dome's weights are left to the next round, as A's
 * other omissions are. */
static bool find_rest(Context *ctx, const LightProblem *problem, size_t changed, float *rest,
                      float *column) {
    const Lighting *start = problem->start;
    Lighting others = {.rotate = start->rotate, .lamp_count = start->lamp_count - changed};
    others.lamps = others.lamp_count > 0 ? start->lamps + changed : NULL;
    if (!lighting_column(ctx, problem->A, &others, column))
        return false;
    add_column(problem->A, rest, WHITE, problem->wanted),
        add_column(problem->A, rest, -WHITE, column);
    return true;
}

typedef struct {
    Part gel, fill;
    float *lamp_columns;
    size_t lamps;
    float energy; /* Of all three, as r + g + b. */
} Changing;

static void changing_free(Changing *parts) {
    part_free(&parts->gel), part_free(&parts->fill);
    free(parts->lamp_columns);
}

static bool changing_new(Context *ctx, const LightProblem *problem, Changing *parts) {
    const Lighting *start = problem->start;
    const Grade *grade = &start->environment.grade;
    SCOPED(sky_cells_free) SkyCells even = {0};
    SCOPED(sky_cells_free) SkyCells cells = {0};
    parts->lamps = min_size(start->lamp_count, MOST_CHANGED_LAMPS);
    if (!(parts->lamp_columns = new_columns(ctx, problem->A, parts->lamps + 1)) ||
        !match_cells(ctx, NULL, &even) ||
        !part_new(ctx, problem, &even, grade->fill, BLACK, &parts->fill) ||
        (has_environment_light(start) &&
         !(environment_cells(ctx, &start->environment, &cells) &&
           part_new(ctx, problem, &cells, grade->gel, WHITE, &parts->gel))))
        return false;
    if (part_energy(&parts->gel) == 0)
        parts->gel.count = 0;
    parts->energy = part_energy(&parts->gel) + part_energy(&parts->fill);
    for (size_t k = 0; k < parts->lamps; k++) {
        const DistantLamp lamp = lighting_lamp(start, k);
        parts->energy += sum3(abs3(lamp.irradiance));
        if (!lamp_column(ctx, problem->A, &lamp,
                         parts->lamp_columns + k * column_floats(problem->A)))
            return false;
    }
    return true;
}

/* A picture's exposure and white balance say nothing of where its light is, so they come free. */
static Rgb overall_scale(const LightProblem *problem, const Changing *parts, const float *rest,
                         float *column) {
    const LightResponse *A = problem->A;
    memset(column, 0, column_floats(A) * sizeof(float));
    for (size_t i = 0; i < parts->gel.count; i++)
        add_column(A, column, parts->gel.starts[i], column_at(&parts->gel.hats, i));
    for (size_t i = 0; i < parts->fill.count; i++)
        add_column(A, column, parts->fill.starts[i], column_at(&parts->fill.hats, i));
    for (size_t k = 0; k < parts->lamps; k++)
        add_column(A, column, WHITE, parts->lamp_columns + k * column_floats(A));
    const Rgb scale = nearest_factor(A, column, rest);
    return problem->is_stroke || problem->new_lamps > 0 || !(largest(scale) > 0)
               ? WHITE
               : max3(scale, splat3(0.01f * largest(scale)));
}

/* A sharp shadow that no gel or fill can give takes a new lamp. `left` is scratch. */
static bool fit_picture(Context *ctx, const LightProblem *problem, Rgb radiance,
                        size_t first_of_fill, float *left, LampSearch *search, LightFit *fit) {
    const LightResponse *A = problem->A;
    SCOPED(light_response_free) LightResponse coarse = {0};
    if (!solve_fit(ctx, fit, problem->wanted, FOR_PICTURES, 2))
        return false;

    /* The fill is left in, since it has taken what it could of such a lamp. */
    memcpy(left, problem->wanted, column_floats(A) * sizeof(float));
    add_fitted(fit, first_of_fill, -1, left);
    return coarse_response(ctx, A, BASE_LIGHTS, &coarse) &&
           search_for_lamps(ctx, problem, &coarse, left, smooth_hats(A), search) &&
           fit_with_lamps(ctx, problem, search, radiance, FOR_PICTURES, fit);
}

static bool keep_parts(Context *ctx, const LightProblem *problem, const Changing *parts,
                       const LightFit *fit, Rgb scale, Rgb radiance, FoundLight *found) {
    const Lighting *start = problem->start;
    for (size_t i = 0; i < parts->gel.count; i++)
        keep_colour(found->gel[i].at, strength_of(fit, parts->gel.first + i));
    for (size_t i = 0; i < parts->fill.count; i++)
        keep_colour(found->fill[i].at, radiance * strength_of(fit, parts->fill.first + i));
    found->value.fill = found->fill, found->value.fill_count = parts->fill.count;
    if (parts->gel.count > 0)
        found->value.gel = found->gel, found->value.gel_count = parts->gel.count;
    if (parts->gel.count > 0 && !is_black(scale - WHITE))
        keep_gain(scale * start->environment.grade.gain, found);
    if (start->lamp_count > 0 && !LIST_APPEND(ctx, &found->lamps, start->lamps, start->lamp_count))
        return false;
    for (size_t k = 0; k < parts->lamps; k++)
        keep_colour(found->lamps.items[k].irradiance,
                    rgb_of(start->lamps[k].irradiance) * scale * strength_of(fit, k));
    return true;
}

bool solve_for_change(Context *ctx, const LightProblem *problem, FoundLight *found,
                      float *predicted) {
    const LightResponse *A = problem->A;
    SCOPED(changing_free) Changing parts = {0};
    SCOPED(lamp_search_free) LampSearch search = {0};
    SCOPED(light_fit_free) LightFit fit = {0};
    SCOPED_MEMORY float *rest = new_columns(ctx, A, 2);
    if (!rest || !changing_new(ctx, problem, &parts))
        return false;
    float *column = rest + column_floats(A);
    if (!find_rest(ctx, problem, parts.lamps, rest, column) ||
        !light_fit_new(ctx, A,
                       parts.lamps + parts.gel.count + parts.fill.count + LUMAT_MOST_FOUND_LAMPS,
                       &fit))
        return false;
    const Rgb scale = overall_scale(problem, &parts, rest, column);
    const Rgb radiance =
        mean_radiance(&parts.fill.hats, problem->wanted) * (4 * PI / (float)parts.fill.count);
    const float energy = max_f(parts.energy * sum3(scale) / 3, 0.1f * 4 * PI * sum3(radiance));
    for (size_t k = 0; k < parts.lamps; k++)
        set_unknown(
            &fit, k,
            (Unknown){WHITE, dot(abs3(lighting_lamp(problem->start, k).irradiance), scale) / energy,
                      0.5f},
            parts.lamp_columns + k * column_floats(A), scale, WHITE);
    if (!add_part(ctx, &parts.gel, scale, WHITE, energy, &fit) ||
        !add_part(ctx, &parts.fill, scale, radiance / scale, energy, &fit))
        return false;

    LightProblem changing = *problem;
    changing.wanted = rest;
    if (!(problem->is_stroke
              ? solve_fit(ctx, &fit, rest, FOR_STROKES, 3)
              : fit_picture(ctx, &changing, radiance, parts.fill.first, column, &search, &fit)))
        return false;
    add_fitted(&fit, fit.count, 1, predicted);
    add_column(A, predicted, WHITE, problem->wanted), add_column(A, predicted, -WHITE, rest);
    return keep_parts(ctx, problem, &parts, &fit, scale, radiance, found) &&
           keep_lamps(ctx, &search, problem->start->rotate, found);
}
