/* Where in its scene the subject is. */
#pragma once

#include "scene/scene.h"

/* The point that a set is seen from: the middle of what the camera aims at, or the origin
 * of the scene's file if that is near enough. The scene is in place. */
bool subject_centre(Context *ctx, const Scene *scene, Vec3 *centre);
