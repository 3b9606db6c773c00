#include "photo/fit/lobes.h"

INLINE Spectrum code_of(const Reflectance *fit, size_t first, Spectrum value) {
    return v_sqrt(v_sqrt(v_add(value, load_pixels(fit->mean, first))));
}

INLINE Spectrum value_of(const Reflectance *fit, size_t first, Spectrum code) {
    const Spectrum root = v_mul(code, code);
    return v_max(v_sub(v_mul(root, root), load_pixels(fit->mean, first)), V_ZERO);
}

INLINE Spectrum modelled_code(const Shading *shading, const Reflectance *fit, size_t first,
                              const Incidence *light) {
    return code_of(fit, first, shade_pixels(shading, fit, first, light));
}

void PER_ISA(shade_tile)(const Shading *shading, const Reflectance *fit, size_t lamp,
                         Plane picture) {
    for (size_t first = 0; first < TILE_PIXELS; first += LANES) {
        const Incidence light = incidence_at(shading, lamp, first);
        store_pixels(picture, first, shade_pixels(shading, fit, first, &light));
    }
}

void PER_ISA(find_residuals)(const Shading *shading, const Reflectance *fit, Plane *photographs) {
    for (size_t i = 0; i < shading->count; i++) {
        const Incidence light = incidence(shading, lamp_direction(shading, i));
        for (size_t first = 0; first < TILE_PIXELS; first += LANES)
            store_pixels(photographs[i], first,
                         v_sub(code_of(fit, first, load_pixels(photographs[i], first)),
                               modelled_code(shading, fit, first, &light)));
    }
}

INLINE Spectrum light_of(PredictionWay way, const Reflectance *fit, size_t first, Spectrum code) {
    const Spectrum value = value_of(fit, first, code);
    return way.on_roots ? v_mul(value, value) : value;
}

/* Kriging can overshoot across a gap, but a picture is no darker than all the photographs round it.
 * One that has almost no share of the direction drops out smoothly. */
void PER_ISA(add_predicted)(const Shading *shading, PredictionWay way, const Reflectance *fit,
                            const Plane *residuals, const PredictedLamp *lamp, Plane picture) {
    const Mixture *around = &lamp->around;
    Plane residual = {0};
    for (size_t i = 0; i < shading->count; i++)
        if (lamp->weights[i] != 0)
            add_scaled(residual, lamp->weights[i], residuals[i], TILE_VALUES);
    const Incidence light = incidence(shading, v_splat(lamp->direction));
    Incidence corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = incidence(shading, lamp_direction(shading, around->lights[k]));
    for (size_t first = 0; first < TILE_PIXELS; first += LANES) {
        Spectrum least = v_fill(splat(INFINITY)), blend = V_ZERO;
        for (int k = 0; k < 3; k++) {
            if (!(around->hats[k] > 0))
                continue;
            const Spectrum own = v_add(modelled_code(shading, fit, first, &corners[k]),
                                       load_pixels(residuals[around->lights[k]], first));
            least = v_min(least, v_scale(own, splat(max_f(0.05f / around->hats[k], 1))));
            blend = v_add_scaled(blend, light_of(way, fit, first, own), splat(around->hats[k]));
        }
        const Spectrum code =
            v_add(modelled_code(shading, fit, first, &light), load_pixels(residual, first));
        const Spectrum value =
            v_lerp(light_of(way, fit, first, v_max(code, least)), blend, splat(way.blend));
        store_pixels(picture, first,
                     v_add(load_pixels(picture, first), v_mul(v_splat(lamp->irradiance), value)));
    }
}
