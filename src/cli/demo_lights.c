#include "demo_lights.h"

#include <math.h>
#include <string.h>

typedef float Colour __attribute__((vector_size(16)));

/* Degrees. Bearing 0 is behind the subject, and -90 is to the camera's left. */
typedef struct {
    double bearing, elevation;
} Heading;

/* 1 at `centre`, and falling off over `width` degrees. */
static float glow(Heading at, Heading centre, double width) {
    const double to_radians = M_PI / 180, a = at.elevation * to_radians,
                 b = centre.elevation * to_radians;
    const double cosine =
        sin(a) * sin(b) + cos(a) * cos(b) * cos((at.bearing - centre.bearing) * to_radians);
    return (float)exp((cosine - 1) / pow(width * to_radians, 2));
}

/* From the ground through the horizon to the zenith. */
static Colour gradient(Heading at, Colour ground, Colour horizon, Colour zenith) {
    const float haze = (float)exp(-fabs(at.elevation) / (at.elevation > 0 ? 18 : 4));
    return haze * horizon + (1 - haze) * (at.elevation > 0 ? zenith : ground);
}

static Colour panorama_colour(DemoLight light, Heading at) {
    if (light == SUNSET)
        return gradient(at, (Colour){0.04f, 0.03f, 0.04f}, (Colour){0.7f, 0.3f, 0.2f},
                        (Colour){0.08f, 0.14f, 0.35f}) +
               glow(at, (Heading){-105, 20}, 6) * (Colour){75, 42, 18};
    if (light == OVERCAST)
        return gradient(at, (Colour){0.2f, 0.24f, 0.2f}, (Colour){0.55f, 0.6f, 0.65f},
                        (Colour){0.6f, 0.66f, 0.78f}) +
               glow(at, (Heading){140, 55}, 25) * (Colour){1.6f, 1.55f, 1.4f};
    return gradient(at, (Colour){0.01f, 0.005f, 0.02f}, (Colour){0.05f, 0.02f, 0.12f},
                    (Colour){0.005f, 0.005f, 0.02f}) +
           glow(at, (Heading){-120, 30}, 12) * (Colour){14, 1, 7} +
           glow(at, (Heading){95, 25}, 12) * (Colour){0.5f, 8, 14};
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
