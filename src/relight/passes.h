/* A stage's picture for a compositor, with its shadow and its passes as layers. */
#pragma once

#include "image/image.h"
#include "lighting/lighting.h"
#include "relight/light_stage.h"
#include "relight/subject.h"
#include <lumat/relight.h>

/* It owns the images and the names. Declare it SCOPED(layers_free). */
typedef struct lumat_layers {
    Image *picture;
    LIST(lumat_layer) list;
} Layers;

void layers_free(Layers *layers);

/* Takes the image, even if it fails. NULL passes through. */
Image *layers_add(Context *ctx, Layers *layers, const char *name, const char *channels,
                  Image *image);

/* These layers are RGBA estimates of the subject's parts. This scales them, in each pixel and
 * channel, so that they sum to it. */
bool share_out(Context *ctx, const lumat_layer *parts, size_t count, const Image *subject);

/* The picture is premultiplied RGBA, or RGB with a background or a plate. With `passes`, it adds
 * those that the stage can give. */
bool relight_layers(Context *ctx, Relighter *relighter, const Lighting *lighting,
                    const lumat_layers_opts *opts, FrameOptions options, Layers *layers);

/* Start it zeroed. */
typedef struct {
    LIST(LightGroup) list;
    uint8_t *labels; /* That their lightings borrow. */
} LightGroups;

void light_groups_free(LightGroups *groups);

/* Parts the lighting into groups, and adds a clear layer for each. */
bool add_light_groups(Context *ctx, Relighter *relighter, const Lighting *lighting, Layers *layers,
                      LightGroups *groups);

/* RGBA, in one of the two pictures that the caller keeps for it. */
const Image *relight_preview(Context *ctx, Relighter *relighter, const Lighting *lighting,
                             const lumat_preview_opts *opts, Image *previews[2]);
