/* What a DNG asks of its readers that LibRaw does not do. */
#pragma once

#include "image/reading.h"

/* The parameters of each GainMap opcode, which corrects a lens's shading. Free its items. */
typedef LIST(uint8_t) GainMaps;

/* Refuses a DNG that would come out wrong, and names the cause. Any other raw file passes. */
bool dng_inspect(Context *ctx, Bytes file, GainMaps *maps);

/* `colours` has the channels of the sensor's top left 2 by 2 pixels, or is NULL if each pixel has
 * all three. */
void dng_apply_gains(const GainMaps *maps, const int *colours, Image *image);
