/* Where an asset's vertices are in the world. */
#pragma once

#include "scene/mesh/asset.h"

typedef void Visit(Point point, void *state);
void visit_points(const Asset *asset, Visit *visit, void *state);

/* Round all that it shows. */
Box asset_bounds(const Asset *asset);
