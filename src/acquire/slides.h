/* A method's slides as files, for a projector that lumat does not drive. */
#pragma once

#include "acquire/method.h"

bool write_slides(Context *ctx, const Method *method, Size projector, const char *folder,
                  uint64_t *count);

/* With the opening frames. Fails if the method has no list of slides. */
bool count_slides(Context *ctx, const Method *method, Size projector, size_t *count);
