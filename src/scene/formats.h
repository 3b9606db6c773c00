/* Each of these fills an asset from a file's bytes. */
#pragma once

#include "scene/asset.h"

bool read_gltf(Asset *asset, Bytes bytes);
bool read_obj(Asset *asset, Bytes bytes);
bool read_ply(Asset *asset, Bytes bytes);

/* Any other format. Assimp opens the file again, to find those that it names. */
bool read_through_assimp(Asset *asset, Bytes bytes);

/* For the readers. */

#define LINES_ARE_LEFT_OUT "lines and points are left out"
