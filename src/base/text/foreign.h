/* Formats that people try and lumat does not read, so that a message can give the true cause. */
#pragma once

#include "base/os/file.h"

/* Fails if the bytes are of such a format. */
bool check_not_foreign(Context *ctx, const char *name, Bytes bytes);
