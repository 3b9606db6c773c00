/* One capture's photographs. It checks each, and takes the black frame away. */
#pragma once

#include "acquire/lag.h"
#include "acquire/rig.h"

/* Every capture starts with a black and a white frame. */
enum { OPENING_FRAMES = 2 };

/* Declare it SCOPED(session_free). */
typedef struct {
    Rig *rig;
    Size projector, camera;
    uint64_t taken;
    double progress, progress_per_shot;
    float threshold; /* The user's, or 0. */

    uint8_t *slide; /* Draw on it, then shoot. */
    Image *photo;   /* The latest, less the black frame. RGB. */
    Image *black;   /* Stray light, and the projector's own black. */
    Image *flood;   /* The white frame, less the black one. */
    float white;    /* The flood's 99th percentile. */

    /* The variance of a pixel's brightness, if frames were repeated. */
    float black_variance, variance_per_light, mean_black;

    float ceiling;
    uint8_t *saturated; /* In any photograph. */
    LagWatch lag;
} Session;

/* Takes the opening frames. `repeated` takes more of them, to measure the noise. */
bool session_open(Context *ctx, Session *session, bool repeated);
void session_free(Session *session);

bool session_shoot(Context *ctx, Session *session);

/* The noise of a pixel that gets this much light from the projector. */
float session_noise(const Session *session, size_t pixel, float light);

void session_warn_of_saturation(Context *ctx, const Session *session);

static inline float brightness(Rgb colour) { return sum3(colour) * (1.0f / 3); }
static inline float brightness_at(const Image *image, size_t pixel) {
    return brightness(image_rgb(image, pixel));
}
