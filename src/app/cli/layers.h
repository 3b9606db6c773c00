/* A picture's layers in its file. */
#pragma once

#include "app/command.h"

/* An EXR takes them all. In any other format, a shadow that is on no background goes in alpha. */
Exit write_layers(lumat_context *ctx, const Arguments *args, const lumat_layers *layers,
                  const char *path);

/* Says which of the passes that were asked for a stage cannot give. */
void warn_of_missing_passes(const char *name, const lumat_transport_info *info);
