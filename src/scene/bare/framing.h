/* A camera for a mesh file, which has none. */
#pragma once

#include "scene/mesh/asset.h"

/* It looks at the middle of the asset from +Z, or from the options' eye, and sees all of it. */
bool frame_camera(Asset *asset, const lumat_scene_opts *opts, Lens *camera);

/* Round all that it shows. */
Box asset_bounds(const Asset *asset);

/* Objects with several placements stay whole. A part may be left with no triangles. */
bool cull_back_faces(Asset *asset, Point eye);
