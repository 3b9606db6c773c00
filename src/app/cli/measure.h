/* Measuring T on a rig, and telling how that went. */
#pragma once

#include "app/command.h"
#include "app/numbering.h"

/* Where a real rig's photographs wait. */
FileName photos_folder(const Arguments *args);

/* With a NULL method, the library chooses. */
lumat_status measure(lumat_context *ctx, const Arguments *args, lumat_rig *rig, const char *method);

/* The lines on a capture's check and calibration, if it has them. */
void print_check(const lumat_transport_info *info);
