/* The files of web/, which the build embeds. */
#pragma once

#include "base/file.h"

typedef struct {
    const char *name;
    Bytes bytes;
} WebFile;

/* The last has no name. */
extern const WebFile WEB_FILES[];
