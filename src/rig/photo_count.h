/* Says what is wrong when a folder does not have one photograph for each slide. */
#pragma once

#include "acquire/session.h"
#include "base/folder.h"

/* It fails. `other` is a plan that would have done as well, or NULL. */
bool refuse_photo_count(Context *ctx, const char *folder, const Names *names, const Plan *plan,
                        const Plan *other);
