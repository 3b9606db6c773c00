/* A picture, and the layers that go with it in an EXR. */
#pragma once

#include "image/image.h"

/* It owns the images and the names. Declare it SCOPED(layers_free). */
typedef struct lumat_layers {
    Image *picture;
    LIST(lumat_layer) list;
} Layers;

void layers_free(Layers *layers);

/* Takes the image, even if it fails. NULL passes through. */
Image *layers_add(Context *ctx, Layers *layers, const char *name, const char *channels,
                  Image *image);

/* The layers from `first` on are estimates of the subject's parts. This scales them, in each pixel
 * and channel, so that they sum to it. */
void layers_share_out(Layers *layers, size_t first, const Image *subject);
