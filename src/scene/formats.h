/* Each of these fills an asset from a file's bytes. */
#pragma once

#include "image/srgb.h"
#include "scene/asset.h"

bool read_gltf(Asset *asset, Bytes bytes);
bool read_obj(Asset *asset, Bytes bytes);
bool read_ply(Asset *asset, Bytes bytes);

/* Any other format. Assimp opens the file again, to find those that it names. */
bool read_through_assimp(Asset *asset, Bytes bytes);

/* For the readers. */

#define LINES_ARE_LEFT_OUT "lines and points are left out"

/* glTF's vertex colours are linear. Scanners write sRGB in every other format. */
static inline Rgb colour_of_codes(Rgb codes) {
    return (Rgb){srgb_to_linear(codes[0]), srgb_to_linear(codes[1]), srgb_to_linear(codes[2]), 1};
}

/* Colours from 0 to 1 can overshoot a little, but those above this are codes of 8 or 16 bits. */
#define LEAST_CODE 2.0f

/* White, among codes that reach `peak`. */
static inline float white_code(float peak) {
    return peak <= LEAST_CODE ? 1 : peak < 256 ? 255 : 65535;
}
