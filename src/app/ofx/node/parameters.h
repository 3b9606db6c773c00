/* The node's parameters. One table both defines and reads them. */
#pragma once

#include "app/ofx/ofx.h"
#include "app/ofx/protocol.h"

bool define_parameters(OfxEffect *effect);

/* Returns why it cannot, or NULL. With `stage_only`, it reads just those that name the stage. */
const char *read_settings(OfxEffect *effect, double time, bool stage_only, Settings *settings);

/* After a change to a parameter. Reload counts its presses, so that the host drops its cache. */
void follow_change(OfxEffect *effect, const char *name);
