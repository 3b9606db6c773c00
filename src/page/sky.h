/* A panorama for an exported page: lamps that give its weights at any turn, and its picture.
 * That reaches one stop above white, at the exposure that the page starts with. */
#pragma once

#include "image/image.h"
#include "page/parcel.h"

bool write_panorama(Context *ctx, const Image *panorama, size_t dome_lights, float exposure,
                    size_t number, Parcels *parcels);
