#include "app/demo/lights.h"

#include <math.h>
#include <string.h>

typedef float Colour __attribute__((vector_size(16)));

/* Degrees. Bearing 0 is behind the subject, and -90 is to the camera's left. */
typedef struct {
    double bearing, elevation;
} Heading;

static double radians(double degrees) { return degrees * M_PI / 180; }

static double cosine_between(Heading p, Heading q) {
    const double a = radians(p.elevation), b = radians(q.elevation);
    return sin(a) * sin(b) + cos(a) * cos(b) * cos(radians(p.bearing - q.bearing));
}

/* 1 at `centre`, and falling off over `width` degrees. */
static float glow(Heading at, Heading centre, double width) {
    return (float)exp((cosine_between(at, centre) - 1) / pow(radians(width), 2));
}

/* A disc of this diameter and irradiance 1. Its edge fades over a texel. */
static float disc(Heading at, Heading centre, double degrees) {
    const double radius = degrees / 2, fade = 0.4;
    const double away = acos(fmin(cosine_between(at, centre), 1)) / radians(1);
    const double inside = fmin(fmax((radius - away) / fade + 0.5, 0), 1);
    return (float)(inside / (M_PI * pow(radians(radius), 2)));
}

/* From the ground through the horizon to the zenith. */
static Colour gradient(Heading at, Colour ground, Colour horizon, Colour zenith) {
    const float haze = (float)exp(-fabs(at.elevation) / (at.elevation > 0 ? 18 : 4));
    return haze * horizon + (1 - haze) * (at.elevation > 0 ? zenith : ground);
}

static Colour panorama_colour(DemoLight light, Heading at) {
    const Heading sun = {-108, 24};
    if (light == SUNSET)
        return gradient(at, (Colour){0.022f, 0.016f, 0.03f}, (Colour){0.7f, 0.26f, 0.13f},
                        (Colour){0.05f, 0.1f, 0.26f}) +
               glow(at, sun, 14) * (Colour){1.2f, 0.6f, 0.22f} +
               disc(at, sun, 1.2) * (Colour){4.6f, 2.7f, 1.2f};
    if (light == OVERCAST)
        return gradient(at, (Colour){0.075f, 0.095f, 0.115f}, (Colour){0.34f, 0.4f, 0.47f},
                        (Colour){0.24f, 0.29f, 0.37f}) +
               glow(at, (Heading){125, 48}, 20) * (Colour){3.3f, 3.1f, 2.75f};
    return gradient(at, (Colour){0.01f, 0.005f, 0.02f}, (Colour){0.05f, 0.02f, 0.12f},
                    (Colour){0.005f, 0.005f, 0.02f}) +
           glow(at, (Heading){-112, 26}, 7) * (Colour){40, 2, 17} +
           glow(at, (Heading){80, 24}, 7) * (Colour){1, 22, 38};
}

/* Diagonal panes of four colours, with dark leading. */
static Colour pane_colour(double u, double v) {
    static const Colour PANES[] = {
        {1.5f, 0.25f, 0.2f}, {1.5f, 1.2f, 0.3f}, {0.25f, 0.7f, 1.6f}, {1.3f, 1.3f, 1.3f}};
    const double a = 6 * (u + v), b = 6 * (u - v + 1);
    return a - floor(a) < 0.1 || b - floor(b) < 0.1 ? (Colour){0}
                                                    : PANES[(int)a % 2 + 2 * ((int)b % 2)];
}

lumat_status paint_demo_light(lumat_context *ctx, DemoLight light, lumat_image **image) {
    const lumat_size size = {1024, light == STAINED_GLASS ? 1024 : 512};
    const lumat_status status = lumat_image_new(ctx, size, 3, image);
    for (size_t y = 0; status == LUMAT_OK && y < size.height; y++)
        for (size_t x = 0; x < size.width; x++) {
            const double u = ((double)x + 0.5) / size.width, v = ((double)y + 0.5) / size.height;
            const Colour colour = light == STAINED_GLASS
                                      ? pane_colour(u, v)
                                      : panorama_colour(light, (Heading){360 * u, 90 - 180 * v});
            memcpy(lumat_image_pixels(*image) + 3 * (y * size.width + x), &colour,
                   3 * sizeof(float));
        }
    return status;
}
