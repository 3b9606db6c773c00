/* The host's pictures, and their way to and from the shared memory. */
#pragma once

#include "app/ofx/ofx.h"
#include "app/ofx/protocol.h"

/* By PictureRole. The HDR has the name that every host connects first. */
extern const char *const CLIP_NAMES[PICTURES];

typedef struct {
    OfxProperties *image; /* NULL if the host gave none. */
    char *pixels;
    int row_bytes; /* It may be negative. */
    Box bounds;
    SharedPicture shared; /* The part that is wanted. What the image lacks of it is black. */
} HostPicture;

/* The frame of an input's picture. False if nothing is connected. */
bool input_region(OfxEffect *effect, PictureRole role, double time, OfxRegion *region);

/* These return why they cannot, or NULL. Release the picture either way. `scale` is the render's.
 */
const char *fetch_input(OfxEffect *effect, PictureRole role, double time, const double scale[2],
                        HostPicture *picture);
const char *fetch_output(OfxEffect *effect, double time, Box window, HostPicture *picture);
void release_picture(HostPicture *picture);

/* 1 if the image does not say. */
double pixel_aspect(OfxProperties *image);

void copy_from_host(const HostPicture *picture, char *memory);
void copy_to_host(const HostPicture *picture, const char *memory);
