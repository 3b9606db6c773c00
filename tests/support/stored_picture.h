/* What the tests of stored scenes share. */
#pragma once

#include "scene/archive/fields.h"
#include "trace/bsdf/material.h"

#include <lumat/lumat.h>

/* Under a white sky with one bright texel. NULL on failure. */
static inline Image *picture_under_sky(Context *ctx, const World *world, Size size,
                                       lumat_sampling sampling) {
    SCOPED_IMAGE Image *sky = image_filled(ctx, (Size){8, 4}, WHITE);
    if (!sky)
        return NULL;
    store3(image_pixel(sky, 9), (Rgb){40, 30, 20});
    lumat_lighting *lighting;
    if (lumat_lighting_new(ctx, &lighting))
        return NULL;
    lumat_lighting_use_panorama(lighting, sky);
    Image *picture = NULL;
    lumat_render(
        ctx, world,
        LUMAT_OPTS(lumat_render_opts, .sampling = sampling, .size = size, .lighting = lighting),
        &picture);
    lumat_lighting_free(lighting);
    return picture;
}

/* A stored scene of one block that is not compressed. It is for bytes_free(). */
static inline Bytes stored_plainly(Context *ctx, Bytes payload) {
    SCOPED(packer_free) Packer out = {ctx};
    put_u32(&out, 1);
    put_number(&out, payload.size, 8);
    put_u32(&out, payload.size);
    put_bytes(&out, payload.data, payload.size);
    Bytes stored = {0};
    packer_finish(&out, &stored);
    return stored;
}

/* Unpacks the bytes and traces a few paths. False if they are refused. */
static inline bool trace_stored(Context *ctx, Bytes stored) {
    SCOPED(world_release) World *world = world_unpack(ctx, "T.lmt", stored, false);
    SCOPED_IMAGE Image *picture =
        world ? picture_under_sky(ctx, world, (Size){8, 6}, (lumat_sampling){.spp = 1}) : NULL;
    return picture != NULL;
}
