/* One node in a host's graph, and the actions on it. */
#pragma once

#include "app/ofx/ofx.h"

typedef int Action(OfxEffect *effect, OfxProperties *in, OfxProperties *out);

Action create_instance, destroy_instance, purge_caches, give_region_of_definition,
    give_regions_of_interest, render;
