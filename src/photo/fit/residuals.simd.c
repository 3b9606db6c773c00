#include "photo/fit/lobes.h"

INLINE Spectrum code_of(const Reflectance *fit, size_t first, Spectrum value) {
    return v_sqrt(v_sqrt(v_add(value, load_pixels(fit->mean, first))));
}

INLINE Spectrum value_of(const Reflectance *fit, size_t first, Spectrum code) {
    const Spectrum root = v_mul(code, code);
    return v_max(v_sub(v_mul(root, root), load_pixels(fit->mean, first)), V_ZERO);
}

INLINE Spectrum modelled_code(const Reflectance *fit, size_t first, const Incidence *light) {
    const Lobes lobes =
        lobes_at(load_pixels(fit->normal, first), load_floats(fit->alpha_squared + first), light);
    return code_of(fit, first,
                   v_add_scaled(v_scale(load_pixels(fit->diffuse, first), lobes.diffuse),
                                load_pixels(fit->specular, first), lobes.specular));
}

void PER_ISA(find_residuals)(const Photographed *stage, const Reflectance *fit,
                             Plane *photographs) {
    for (size_t i = 0; i < stage->dome->lights; i++) {
        const Incidence light = incidence(stage, dome_direction(stage->dome, i));
        for (size_t first = 0; first < TILE_PIXELS; first += LANES)
            store_pixels(photographs[i], first,
                         v_sub(code_of(fit, first, load_pixels(photographs[i], first)),
                               modelled_code(fit, first, &light)));
    }
}

/* Kriging can overshoot across a gap, but a picture is no darker than all the photographs round it.
 * One that has almost no share of the direction drops out smoothly. */
INLINE Spectrum at_least_neighbours(const Reflectance *fit, const Plane *residuals,
                                    const Mixture *around, const Incidence lights[3], size_t first,
                                    Spectrum code) {
    Spectrum least = v_fill(splat(INFINITY));
    for (int k = 0; k < 3; k++) {
        if (!(around->hats[k] > 0))
            continue;
        const Spectrum own = v_add(modelled_code(fit, first, &lights[k]),
                                   load_pixels(residuals[around->lights[k]], first));
        least = v_min(least, v_scale(own, splat(max_f(0.05f / around->hats[k], 1))));
    }
    return v_max(code, least);
}

void PER_ISA(add_predicted)(const Photographed *stage, const Reflectance *fit,
                            const Plane *residuals, const PredictedLamp *lamp, Plane picture) {
    Plane residual = {0};
    for (size_t i = 0; i < stage->dome->lights; i++)
        if (lamp->weights[i] != 0)
            add_scaled(residual, lamp->weights[i], residuals[i], TILE_VALUES);
    const Incidence light = incidence(stage, mixture_direction(stage->dome, lamp->around));
    Incidence corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = incidence(stage, dome_direction(stage->dome, lamp->around.lights[k]));
    for (size_t first = 0; first < TILE_PIXELS; first += LANES) {
        const Spectrum code = at_least_neighbours(
            fit, residuals, &lamp->around, corners, first,
            v_add(modelled_code(fit, first, &light), load_pixels(residual, first)));
        store_pixels(picture, first,
                     v_add(load_pixels(picture, first),
                           v_mul(v_splat(lamp->irradiance), value_of(fit, first, code))));
    }
}
