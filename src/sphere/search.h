/* Which circle in a set of photographs is a glossy sphere. */
#pragma once

#include "sphere/grey.h"

/* Its radius is 0 if none is. */
bool search_for_sphere(Context *ctx, const Greys *photographs, Outline *sphere);
