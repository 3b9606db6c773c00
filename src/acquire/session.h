/* One capture's photographs. It checks each, and subtracts the black frame. */
#pragma once

#include "acquire/lag.h"
#include "acquire/rig.h"

/* Every capture starts with a black and a white frame. */
enum { OPENING_FRAMES = 2 };

/* Draws slide `index` of a fixed list, as 0 or 1 for each projector pixel. */
typedef void DrawSlide(Size projector, size_t index, uint8_t *slide);

/* Declare it SCOPED(session_free). */
typedef struct {
    Rig *rig;
    Size projector, camera;
    Primaries primaries; /* The camera's. */
    uint64_t taken;
    double progress, progress_per_shot;
    float threshold; /* The user's, or 0. */
    DrawSlide *draw; /* NULL if the method has no fixed list. */

    uint8_t *slide; /* Draw on it, then shoot. */
    Image *photo;   /* The latest, less the black frame. RGB. */
    Image *black;   /* Stray light, and the projector's own black. */
    Image *flood;   /* The floodlit picture: the white frame, less the black one. */
    float white;    /* The flood's 99th percentile. */

    /* The variance of a pixel's brightness, if frames were repeated. */
    float black_variance, variance_per_light, mean_black;

    float ceiling;      /* Where the camera saturates. */
    uint8_t *saturated; /* In any photograph. */
    LagWatch lag;
} Session;

/* Takes the opening frames. `repeated` takes more of them, to measure the noise. */
bool session_open(Context *ctx, Session *session, bool repeated);
void session_free(Session *session);

/* Photographs `slide`. */
bool session_shoot(Context *ctx, Session *session);

/* Draws the next slide of the fixed list, and photographs it. */
bool session_shoot_next(Context *ctx, Session *session);

/* The noise of a pixel that gets this much light from the projector. */
float session_noise(const Session *session, size_t pixel, float light);

void session_warn_of_saturation(Context *ctx, const Session *session);

static inline float brightness(Rgb colour) { return sum3(colour) * (1.0f / 3); }
static inline float brightness_at(const Image *image, size_t pixel) {
    return brightness(image_rgb(image, pixel));
}
