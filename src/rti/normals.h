/* Normals and albedo, by photometric stereo. */
#pragma once

#include "rti/reflectance.h"

/* The lights that were measured do not all lie in one plane with the subject. */
bool has_normals(const Photographed *stage);

/* In the camera's axes: x is right, y up, and z toward it. */
Vec3 camera_normal(const Photographed *stage, const Reflectance *fit, size_t pixel);

/* Fills two black RGB images of the camera's size, wherever the stage has alpha. */
bool find_normals(Context *ctx, const Photographed *stage, Image *normals, Image *albedo);

/* The image whose sRGB codes are (n + 1) / 2. */
Image *normal_map(Context *ctx, const Image *normals);
