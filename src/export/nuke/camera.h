/* The stages' camera as a node of its own, for whatever else the comp puts in the shot. */
#pragma once

#include "base/math/pinhole.h"
#include "export/nuke/syntax.h"

enum { CAMERA_KEYS = 10 };

/* If it `follows` a frame whose keys lie just before, its angles stay near that one's. */
void find_camera_keys(const Pinhole *camera, double keys[CAMERA_KEYS], bool follows);

void print_camera(FILE *script, KeyRange range, const double *keys, bool is_orthographic);
