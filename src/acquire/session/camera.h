/* A rig's photographs of one slide, made into one picture: cropped, merged over the brackets, and
 * binned. */
#pragma once

#include "acquire/session/rig.h"
#include "image/panorama/brackets.h"

typedef struct {
    Rig *rig;
    const Plan *plan;

    /* The first photograph sets these. */
    Size sensor, size; /* Of the photographs, and of the pictures. */
    lumat_rect crop;
    Primaries primaries;

    /* The white frame sets these. */
    Bracket brackets[MOST_BRACKETS];

    bool
        wants_retake; /* The capture has failed on a few photographs, which the rig has rejected. */
} Camera;

/* Cropped and RGB. Declare it SCOPED(brackets_free). */
typedef struct {
    Image *photos[MOST_BRACKETS];
} Brackets;

void brackets_free(Brackets *brackets);

/* Of a slide's first photograph. */
PhotographName frame_name(const Camera *camera, uint64_t frame);

/* Has the rig take these slides' photographs again, in this capture or the next. */
void camera_reject(Camera *camera, size_t first, size_t frames);
void camera_reject_all(const Camera *camera);

/* `slide` has the projector's size. `frame` counts the slides. */
bool camera_shoot(Context *ctx, Camera *camera, const uint8_t *slide, uint64_t frame,
                  Brackets *brackets);

/* Finds each bracket's exposure, and where it saturates. */
bool camera_meter(Context *ctx, Camera *camera, const Brackets *white);

/* Marks the pixels that saturate in every bracket. It uses the brackets up. */
Image *camera_develop(Context *ctx, const Camera *camera, Brackets *brackets, uint8_t *saturated);

/* The device that takes the pictures, from the one that takes the photographs. */
Pinhole camera_device(const Camera *camera, Pinhole sensor);
