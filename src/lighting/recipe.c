#include "lighting/recipe.h"

#include "base/os/threads.h"

Recipe *recipe_new(Context *ctx) {
    SCOPED_MEMORY LightingFiles *files = allocate(ctx, 1, sizeof(LightingFiles));
    Recipe *recipe = files ? allocate(ctx, 1, sizeof(Recipe)) : NULL;
    if (recipe)
        *recipe =
            (Recipe){{sizeof(LightingValue)}, .given.identity = new_stamp(), .files = TAKE(files)};
    return recipe;
}

void recipe_free(Recipe *recipe) {
    if (!recipe)
        return;
    LightingFiles *files = recipe->files;
    for (size_t k = 0; k < MAX_SET_PANORAMAS; k++)
        image_free(files->panoramas[k].image), image_free(files->edited[k].image);
    image_free(files->dark);
    image_free(files->plate.image);
    image_free(files->localized.panorama);
    image_free(files->previews[0]);
    image_free(files->previews[1]);
    set_free(files->set);
    free(files->weights.items);
    free(files);
    names_free(&recipe->owned);
    free(recipe->lamps.items);
    free((void *)recipe->given.weights);
    free(recipe);
}

void recipe_release(Recipe **recipe) { recipe_free(*recipe); }

static bool check_lamp(Context *ctx, const lumat_lamp *lamp) {
    const double *d = lamp->direction, size = hypot(hypot(d[X], d[Y]), d[Z]);
    if (!(size > 0 && size < INFINITY))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the lamp's direction is zero, or not finite");
    if (!isfinite(sum3(lamp_turned(lamp, 0).irradiance)))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the lamp's irradiance is not a finite number");
    return (lamp->degrees >= 0 && lamp->degrees <= 180) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "the lamp is %g degrees wide, and can be from 0 to 180",
                lamp->degrees);
}

static bool check_numbers(Context *ctx, const LightingValue *value) {
    for (size_t k = 0; k < value->lamp_count; k++)
        if (!check_lamp(ctx, &value->lamps[k]))
            return false;
    if (!check_grade(ctx, value) || !check_lamp_edits(ctx, value))
        return false;
    if (value->scale != 0 && !(value->scale >= 1e-9 && value->scale <= 1e9))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a scale of %g is not from 1e-9 to 1e9",
                    value->scale);
    return (isfinite((float)(value->rotate - value->heading)) ||
            fail(ctx, LUMAT_ERROR_ARGUMENT, "the rotation is not a finite number")) &&
           (!value->untagged || primaries_by_name(ctx, value->untagged, &(Primaries){0}));
}

/* Points `variable` at a copy of its bytes, which joins `owned`. */
static bool own(Context *ctx, const void *variable, size_t size, Names *owned) {
    void **pointer = (void **)variable;
    if (!*pointer)
        return true;
    if (!LIST_PUSH(ctx, owned, allocate(ctx, size, 1)) || !owned->items[owned->count - 1])
        return false;
    *pointer = memcpy(owned->items[owned->count - 1], *pointer, size);
    return true;
}

static bool own_names(Context *ctx, const char *const *names, size_t count, Names *owned) {
    for (size_t k = 0; k < count; k++)
        if (names[k] && !own(ctx, &names[k], strlen(names[k]) + 1, owned))
            return false;
    return true;
}

bool recipe_set(Context *ctx, Recipe *recipe, const LightingValue *value) {
    LightingValue v = *value;
    SCOPED(names_free) Names owned = {0};
    __typeof__(recipe->lamps) lamps = {0};
    if (quality_named(v.quality) == QUALITIES)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "the quality is draft, normal or best, and not \"%.40s\"", v.quality);
    if (!check_numbers(ctx, &v) || !own_names(ctx, &v.quality, 1, &owned) ||
        !own(ctx, &v.env, v.env_count * sizeof *v.env, &owned) ||
        !own(ctx, &v.set, v.set_count * sizeof *v.set, &owned) ||
        !own(ctx, &v.from, v.from_count * sizeof *v.from, &owned) ||
        !own(ctx, &v.gain, sizeof(double), &owned) ||
        !own(ctx, &v.tint, sizeof(double[3]), &owned) ||
        !own(ctx, &v.env_lamps, v.env_lamp_count * sizeof *v.env_lamps, &owned) ||
        !own(ctx, &v.gel, v.gel_count * sizeof *v.gel, &owned) ||
        !own(ctx, &v.fill, v.fill_count * sizeof *v.fill, &owned) ||
        !own_names(ctx, v.env, v.env_count, &owned) ||
        !own_names(ctx, v.set, v.set_count, &owned) || !own_names(ctx, &v.weights, 1, &owned) ||
        !own_names(ctx, &v.plate, 1, &owned) || !own_names(ctx, &v.layer, 1, &owned) ||
        !own_names(ctx, &v.untagged, 1, &owned) || !LIST_APPEND(ctx, &lamps, v.lamps, v.lamp_count))
        return false;
    if (v.at)
        recipe->at = *v.at, v.at = &recipe->at;
    free(recipe->lamps.items);
    recipe->lamps = lamps, v.lamps = lamps.items;
    const Names older = recipe->owned;
    recipe->value = v, recipe->owned = owned, owned = older;
    return true;
}

bool recipe_add_lamp(Context *ctx, Recipe *recipe, lumat_lamp lamp) {
    if (!check_lamp(ctx, &lamp) || !LIST_PUSH(ctx, &recipe->lamps, lamp))
        return false;
    recipe->value.lamps = recipe->lamps.items, recipe->value.lamp_count = recipe->lamps.count;
    return true;
}

bool recipe_set_weights(Context *ctx, Recipe *recipe, const float *weights, uint32_t lights) {
    float *copy = NULL;
    if (weights) {
        if (!check_finite_weights(ctx, weights, lights) ||
            !(copy = allocate(ctx, lights, sizeof(float[3]))))
            return false;
        memcpy(copy, weights, lights * sizeof(float[3]));
    }
    free((void *)recipe->given.weights);
    recipe->given.weights = copy, recipe->given.lights = lights,
    recipe->given.weights_name = "the lighting";
    recipe->value.weights = NULL;
    return true;
}

Recipe *recipe_twin(Context *ctx, const Recipe *from, LightingValue value, const Lighting *read) {
    value.env_count = value.set_count = value.env_lamp_count = 0, value.plate = NULL;
    SCOPED(recipe_release) Recipe *twin = recipe_new(ctx);
    if (!twin || !recipe_set(ctx, twin, &value))
        return NULL;
    twin->given = *read, twin->given.weights = NULL, twin->motion = from->motion;
    return recipe_set_weights(ctx, twin, read->weights, read->lights) ? TAKE(twin) : NULL;
}

bool recipe_check(Context *ctx, const Recipe *recipe) {
    const LightingValue *value = &recipe->value;
    const size_t panoramas = value->env_count + (recipe->given.environment.panorama != NULL);
    if (value->env_lamp_count > 0 && panoramas == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "\"env_lamps\" changes a panorama, but the lighting has none of its own");
    if (value->fill_count > 0 && value->env_off && value->background && !value->plate)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "a lighting with a \"fill\" cannot show a panorama that gives no light");
    if (value->set_count == 0)
        return panoramas <= 1 || fail(ctx, LUMAT_ERROR_ARGUMENT,
                                      "several panoramas need --set, and a --from for each");
    if (panoramas == 0 || panoramas > MAX_SET_PANORAMAS)
        return fail(ctx, panoramas ? LUMAT_ERROR_LIMIT : LUMAT_ERROR_ARGUMENT,
                    "--set needs from 1 to %d panoramas, as --env, and not %zu", MAX_SET_PANORAMAS,
                    panoramas);
    return value->from_count == panoramas ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "--set needs one --from for each panorama, but there are %zu for %zu",
                value->from_count, panoramas);
}
