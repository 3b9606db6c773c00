/* A method's slides as files, for a projector that lumat does not drive. */
#pragma once

#include "acquire/session.h"

bool write_slides(Context *ctx, const Plan *plan, const char *folder, uint64_t *count);

/* Fails if the method has no list of slides. */
bool check_has_slides(Context *ctx, const Method *method);
