/* A rig's photographs of one slide, made into one picture: cropped, merged over the brackets, and
 * binned. */
#pragma once

#include "acquire/rig.h"

typedef struct {
    Rig *rig;
    const Plan *plan;

    /* The first photograph sets these. */
    Size sensor, size; /* Of the photographs, and of the pictures. */
    lumat_rect crop;
    Primaries primaries;

    /* The white frame sets these. */
    float ceiling;                  /* Where a photograph saturates. */
    float exposures[MOST_BRACKETS]; /* As multiples of the middle one. */
} Camera;

/* Cropped and RGB. Declare it SCOPED(brackets_free). */
typedef struct {
    Image *photos[MOST_BRACKETS];
} Brackets;

void brackets_free(Brackets *brackets);

/* Of a slide's first photograph. */
PhotographName frame_name(const Camera *camera, uint64_t frame);

/* `slide` has the projector's size. `frame` counts the slides. */
bool camera_shoot(Context *ctx, Camera *camera, const uint8_t *slide, uint64_t frame,
                  Brackets *brackets);

/* Finds the ceiling and the exposures. Cameras do not give exactly the stops that they are asked.
 */
void camera_meter(Camera *camera, const Brackets *white);

/* Marks the pixels that saturate in every bracket. It uses the brackets up. */
Image *camera_develop(Context *ctx, const Camera *camera, Brackets *brackets, uint8_t *saturated);

/* The device that takes the pictures, from the one that takes the photographs. */
Pinhole camera_device(const Camera *camera, Pinhole sensor);
