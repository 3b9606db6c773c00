/* A projector and a camera, real or simulated: show a slide, get a photograph.
 * This is all that the methods know of the scene. */
#pragma once

#include "base/pinhole.h"
#include "image/image.h"

#include <lumat/acquire.h>

typedef struct lumat_rig Rig;
struct Method;

typedef struct {
    char text[256];
} PhotographName;

/* Each kind of rig starts with this struct. Only `shoot` and `free` must be set. */
struct lumat_rig {
    /* `slide` has 0 or 1 for each projector pixel. `index` counts the capture's photographs. */
    Image *(*shoot)(Context *ctx, Rig *rig, const uint8_t *slide, uint64_t index);

    /* Before the first photograph. */
    bool (*begin)(Context *ctx, Rig *rig, const struct Method *method);

    /* After T is safely stored. */
    void (*finish)(Rig *rig);

    PhotographName (*name)(const Rig *rig, uint64_t index);
    void (*free)(Rig *rig);

    Size projector;
    float ceiling; /* Where the camera saturates. If 0, it is 1 when no value exceeds that. */
    const Pinhole *known_camera, *known_projector;
    Primaries primaries; /* Of photographs that do not state their own. */
};

/* A slide as an RGB picture. */
static inline Image *slide_image(Context *ctx, const uint8_t *slide, Size size) {
    Image *image = image_new(ctx, size, 3);
    for (size_t i = 0; image && i < pixel_count(size); i++)
        store3(image_pixel(image, i), splat3(slide[i]));
    if (image)
        image->is_data = true;
    return image;
}
