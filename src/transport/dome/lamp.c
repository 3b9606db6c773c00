/* One distant lamp as weights for a dome's lights. */
#include "transport/dome/dome.h"

static void keep_nearer(const Dome *dome, Vec3 d, uint32_t a, uint32_t b, float t, Mixture *best) {
    const float chord =
        length(d - normalize(lerp(dome_direction(dome, a), dome_direction(dome, b), t)));
    if (chord < best->chord)
        *best = (Mixture){{a, b, b}, {1 - t, t, 0}, chord};
}

static void search_rim(const Dome *dome, Vec3 d, Mixture *best) {
    for (size_t k = 0; k < 3 * (size_t)dome->triangle_count; k++) {
        if (dome->facets[k / 3].beyond[k % 3] != NO_TRIANGLE)
            continue;
        const uint32_t *corner = dome->triangles + (k - k % 3);
        const uint32_t a = corner[(k + 1) % 3], b = corner[(k + 2) % 3];
        const Vec3 from = dome_direction(dome, a), to = dome_direction(dome, b);
        const Vec3 axis = cross(from, to - from);
        const float of_a = dot(cross(d, to), axis), of_b = dot(cross(from, d), axis);
        if (of_a > 0 && of_b > 0)
            keep_nearer(dome, d, a, b, of_b / (of_a + of_b), best);
    }
}

Mixture lamp_mixture(const Dome *dome, Vec3 d) {
    Mixture best = {.chord = INFINITY};
    for (uint32_t light = 0; light < dome->lights; light++)
        keep_nearer(dome, d, light, light, 0, &best);

    /* A measured direction takes nothing from its neighbours, however thin its triangles are. */
    int32_t triangle = 0;
    if (best.chord < 1e-5f) {
        best.chord = 0;
    } else if (dome_locate(dome, d, &triangle, &best.hats)) {
        memcpy(best.lights, dome->triangles + 3 * (size_t)triangle, sizeof best.lights);
        best.chord = 0;
    } else {
        search_rim(dome, d, &best);
    }
    return best;
}

Vec3 mixture_direction(const Dome *dome, Mixture mixture) {
    Vec3 sum = BLACK;
    for (int k = 0; k < 3; k++)
        sum += mixture.hats[k] * dome_direction(dome, mixture.lights[k]);
    return mixture.hats[0] == 1 ? sum : normalize(sum);
}

float lamp_weights(const Dome *dome, Vec3 d, float *weights) {
    const Mixture best = lamp_mixture(dome, d);
    memset(weights, 0, 3 * sizeof(float) * dome->lights);
    for (int k = 0; k < 3; k++) {
        const size_t light = best.lights[k];
        if (best.hats[k] > 0 && dome->solid_angles[light] > 0)
            store3(weights + 3 * light, splat3((float)(best.hats[k] / dome->solid_angles[light])));
    }
    return mixture_shift(best);
}
