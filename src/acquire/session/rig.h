/* A projector and a camera, real or simulated: show a slide, get a photograph.
 * This is all that the methods know of the scene. */
#pragma once

#include "acquire/session/plan.h"
#include "base/math/pinhole.h"
#include "image/srgb.h"
#include "transport/projector/response.h"

/* A slide has one byte for each projector pixel, which names a colour. Most use only the first two.
 */
enum {
    UNLIT,
    LIT,
    FIRST_GREY, /* The levels of a response between black and white. */
    FIRST_PRIMARY = FIRST_GREY + RESPONSE_LEVELS - 2,
    FIRST_OTHER_GREY = FIRST_PRIMARY + 3 /* The sRGB codes between those levels, from 4 up. */
};

enum { CODES_PER_LEVEL = UINT8_MAX / (RESPONSE_LEVELS - 1), LEAST_OTHER_CODE = 4 };

/* In linear light. */
static inline Rgb palette_colour(uint8_t index) {
    if (index < FIRST_GREY)
        return splat3(index);
    if (index < FIRST_PRIMARY)
        return splat3(srgb_to_linear((float)(index - FIRST_GREY + 1) / (RESPONSE_LEVELS - 1)));
    if (index >= FIRST_OTHER_GREY) {
        const int rank = index - FIRST_OTHER_GREY + LEAST_OTHER_CODE - 1,
                  code = 1 + rank + rank / (CODES_PER_LEVEL - 1);
        return splat3(srgb_to_linear((float)code / UINT8_MAX));
    }
    Rgb primary = BLACK;
    primary[index - FIRST_PRIMARY] = 1;
    return primary;
}

/* The light of each grey, from a projector that raises it to the power `gamma`. */
static inline void palette_light(float gamma, float light[UINT8_MAX + 1]) {
    for (size_t index = 0; index <= UINT8_MAX; index++)
        light[index] = powf(palette_colour((uint8_t)index)[0], gamma);
}

/* The colour that is nearest to this much linear light. */
static inline uint8_t palette_grey(float light) {
    const int code = (int)lroundf(UINT8_MAX * linear_to_srgb(clamp_f(light, 0, 1))),
              level = code / CODES_PER_LEVEL;
    if (code < LEAST_OTHER_CODE || code == UINT8_MAX)
        return code == UINT8_MAX ? LIT : UNLIT;
    return (uint8_t)(code % CODES_PER_LEVEL == 0
                         ? FIRST_GREY + level - 1
                         : FIRST_OTHER_GREY + code - level - LEAST_OTHER_CODE);
}

static inline Image *slide_image(Context *ctx, const uint8_t *slide, Size size) {
    Rgb colours[UINT8_MAX + 1];
    for (size_t index = 0; index < COUNT_OF(colours); index++)
        colours[index] = palette_colour((uint8_t)index);
    Image *image = image_new(ctx, size, 3);
    for (size_t i = 0; image && i < pixel_count(size); i++)
        store3(image_pixel(image, i), colours[slide[i]]);
    if (image)
        image->is_data = true;
    return image;
}

typedef struct lumat_rig Rig;

typedef struct {
    char text[256];
} PhotographName;

typedef struct {
    const uint8_t *slide; /* At the projector's size. */
    uint64_t index;       /* It counts the capture's photographs. */
    int stops;            /* The exposure of this bracket. */
} PhotoRequest;

typedef enum { UNFINISHED, FAILED_ITS_CHECK, STORED_THOUGH_FAILED, STORED_AND_PASSED } Outcome;

/* Each kind of rig starts with this struct. Only `shoot` and `free` must be set. */
struct lumat_rig {
    Image *(*shoot)(Context *ctx, Rig *rig, PhotoRequest request);

    /* Before the first photograph. */
    bool (*begin)(Context *ctx, Rig *rig, const Plan *plan);

    /* These photographs are bad, so another capture must take them again. */
    void (*reject)(Rig *rig, uint64_t first, uint64_t count);

    /* When the capture is over, however it has ended. It must leave the context's error alone. */
    void (*finish)(Context *ctx, Rig *rig, Outcome outcome);

    PhotographName (*name)(const Rig *rig, uint64_t index);
    void (*free)(Rig *rig);

    Size projector;
    const char *method;    /* The only one that its photographs can be of, or NULL. */
    GivenSlides given;     /* What its photographs are of, if those are no method's slides. */
    size_t waiting;        /* How many photographs it has already, if it can take no others. */
    uint64_t asked_for;    /* The index of the latest request. */
    const char *folder;    /* Where it keeps the photographs that it takes, if it does. */
    bool must_name_folder; /* Another capture finds them only if its options name that folder. */
    bool has_files;        /* To shoot an index again reads the same photograph. */
    float clips_at; /* Where the camera saturates. If 0, it is 1 when no value exceeds that. */
    const Pinhole *known_camera, *known_projector;
    Primaries primaries; /* Of photographs that do not state their own. */
};
