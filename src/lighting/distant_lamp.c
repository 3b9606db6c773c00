#include "lighting/distant_lamp.h"

DistantLamp lamp_turned(const lumat_lamp *lamp, float rotate) {
    const double *d = lamp->direction, *E = lamp->irradiance, size = hypot(hypot(d[X], d[Y]), d[Z]);
    const Vec3 unit = {(float)(d[X] / size), (float)(d[Y] / size), (float)(d[Z] / size)};
    const Frame turn = frame_turned(rotate);
    return (DistantLamp){lamp->fixed || rotate == 0 ? unit : to_world(&turn, unit),
                         {(float)E[0], (float)E[1], (float)E[2]},
                         (float)radians(lamp->degrees / 2)};
}

/* 1 - cos(radius), which keeps its digits for a small one. */
static float cap_height(float radius) { return 2 * square(sinf(radius / 2)); }

float lamp_spacing(const DistantLamp *lamp, size_t count) {
    return min_f(2 * PI * cap_height(lamp->radius) / (float)count, WIDEST_SPACING);
}

/* The parts lie on a Fibonacci spiral. Their mean cosine is 1 - height / 2. */
VirtualLamp lamp_part(const DistantLamp *lamp, size_t k, size_t count) {
    const float height = cap_height(lamp->radius), drop = height * ((float)k + 0.5f) / (float)count;
    const float ring = sqrtf(drop * (2 - drop)), phi = 2.39996323f * (float)k;
    const Frame frame = frame_around(lamp->direction);
    return (VirtualLamp){to_world(&frame, (Vec3){ring * cosf(phi), ring * sinf(phi), 1 - drop}),
                         lamp->irradiance / ((float)count * (1 - height / 2)),
                         .spacing = lamp_spacing(lamp, count)};
}

/* A cap's solid angle is pi times its chord squared, so a ramp in that keeps the lamp's energy. */
Rgb lamp_radiance(const DistantLamp *lamp, Vec3 direction, float blur) {
    const Vec3 chord = direction - lamp->direction;
    const float edge = 2 * cap_height(lamp->radius), here = dot(chord, chord);
    const float outer = edge + square(blur), inner = max_f(edge - square(blur), 0);
    if (!(here < outer))
        return BLACK;
    const float mean = (outer + inner) / 2, ramp = min_f((outer - here) / (outer - inner), 1);
    return lamp->irradiance * (ramp / (PI * mean * (1 - mean / 4)));
}

void warn_of_moving_to_rim(Context *ctx, float angle) {
    const long degrees = lrint(angle * 180 / M_PI);
    if (degrees > 0)
        warn(ctx, "the lamp is %ld degrees outside the dome, so it moves to the rim", degrees);
}

bool add_lamp_weights(Context *ctx, const DistantLamp *lamp, const Dome *dome, float *weights) {
    SCOPED_MEMORY float *unit_weights = allocate(ctx, dome->lights, sizeof(float[3]));
    if (!unit_weights)
        return false;
    warn_of_moving_to_rim(ctx, lamp_weights(dome, lamp->direction, unit_weights));

    /* A wide lamp has several parts for each light that it covers. */
    const size_t parts =
        lamp->radius > 0 ? 16 + (size_t)(4 * cap_height(lamp->radius) * fminf(dome->lights, 1000))
                         : 1;
    for (size_t k = 0; k < parts; k++) {
        const VirtualLamp part = lamp_part(lamp, k, parts);
        if (parts > 1)
            lamp_weights(dome, part.direction, unit_weights);
        for (size_t i = 0; i < 3 * (size_t)dome->lights; i++)
            weights[i] += part.irradiance[i % 3] * unit_weights[i];
    }
    return true;
}
