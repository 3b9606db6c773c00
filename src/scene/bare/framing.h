/* The camera of a mesh file that is a whole scene. */
#pragma once

#include "scene/mesh/asset.h"

/* Sets the scene's: a tracked one, one of the file's, or one that frames the asset. `names` is the
 * sequence's name. */
bool choose_camera(Asset *asset, const char *names);

/* Objects with several placements stay whole. A part may be left with no triangles. */
bool cull_back_faces(Asset *asset, const Lens *camera);
