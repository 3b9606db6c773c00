/* A distant lamp: a disc of even radiance, which may have no size. */
#pragma once

#include "trace/stage/light_table.h"
#include "transport/dome/dome.h"
#include <lumat/lighting.h>

typedef struct {
    Vec3 direction; /* A unit vector. */
    Rgb irradiance; /* Of a surface that faces it. */
    float radius;   /* In radians. */
} DistantLamp;

/* Under a lighting that is turned by `rotate` degrees. */
DistantLamp lamp_turned(const lumat_lamp *lamp, float rotate);

/* Number k of `count` equal parts. */
VirtualLamp lamp_part(const DistantLamp *lamp, size_t k, size_t count);

/* VirtualLamp.spacing of that many parts. */
float lamp_spacing(const DistantLamp *lamp, size_t count);

/* Its radiance from a direction, with its edge blurred by an angle. */
Rgb lamp_radiance(const DistantLamp *lamp, Vec3 direction, float blur);

void warn_of_moving_to_rim(Context *ctx, float angle);

/* Adds to r, g, b for each of a dome's lights. */
bool add_lamp_weights(Context *ctx, const DistantLamp *lamp, const Dome *dome, float *weights);
