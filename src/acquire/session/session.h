/* One capture's photographs, in two passes. The first takes and samples them. Once they are
 * calibrated, the method reads them as T p: linear, steady, and without the black frame. */
#pragma once

#include "acquire/calibrate/calibrate.h"
#include "acquire/session/camera.h"
#include "acquire/session/lag.h"
#include "acquire/session/spool.h"

/* Declare it SCOPED(session_free). */
struct Session {
    const Plan *plan;
    Camera device;
    Size projector, camera; /* The window's size, and the pictures'. */
    size_t taken, next;     /* Frames so far, and the one that the method reads next. */
    double progress, progress_per_shot;

    uint8_t *slide; /* Draw on it, then shoot. */
    Image *photo;   /* The latest that was read. */
    Image *black;   /* Stray light, and the projector's own black. */
    Image *flood;   /* The floodlit picture: the white frame, less the black one. */
    float white;    /* The flood's 99th percentile. */
    Noise noise;
    uint8_t *saturated; /* In any photograph. */

    uint8_t *whole_slide;
    SampleGrid samples;
    Spool spool;
    LagWatch lag;
};

/* Takes the black and white frames, several of each for a method with no slides. Pictures wait in a
 * scratch file beside the output. */
bool session_open(Context *ctx, Rig *rig, const Plan *plan, Session *session);
void session_free(Session *session);

/* Photographs `slide`, and keeps the picture for later. */
bool session_take(Context *ctx, Session *session);

/* From all the pictures that were kept. It refuses those that are plainly wrong. */
bool session_calibrate(Context *ctx, Session *session);

/* Sets the black and floodlit pictures, and the noise, from the sample grid's calibration. */
bool session_update_flats(Context *ctx, Session *session);

/* Sets `photo` to the next picture that was kept. When those run out, it photographs `slide`. */
bool session_shoot(Context *ctx, Session *session);

/* Reads a run of a kept picture's pixels, for a method with `reads_bands`. Threads may share it. */
bool session_read(Context *ctx, const Session *session, size_t frame, size_t first, size_t count,
                  float *rgb);

/* The noise of a pixel that gets this much light from the projector. */
float session_noise(const Session *session, size_t pixel, float light);

/* The bits that tell this many positions apart. */
static inline int bits_for(uint32_t positions) {
    return positions > 1 ? 32 - __builtin_clz(positions - 1) : 0;
}
