/* capture --rig browser: it measures T through a page, and then serves the viewer. */
#pragma once

#include "app/command.h"

Exit capture_in_browser(lumat_context *ctx, const Arguments *args, const char *method);
