/* glTF's single-sided surfaces, which a viewer does not show from behind.
 *
 * Light must be stopped alike in both directions, so a surface is either there or not. A connected
 * piece is left out if it is all single-sided and all faces away from the eye. The far side of a
 * solid is part of its piece, and so stays to cast its shadow. */
#pragma once

#include "scene/asset.h"

/* Objects with several placements stay whole. A part may be left with no triangles. */
bool cull_back_faces(Asset *asset, Point eye);
