/* The files of scenes/, which the build embeds. */
#pragma once

#include "base/file.h"

typedef struct {
    const char *name;
    Bytes xml;
} BuiltinScene;

/* The last has no name. */
extern const BuiltinScene BUILTIN_SCENES[];
