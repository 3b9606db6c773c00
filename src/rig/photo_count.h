/* Says what is wrong when a folder does not have one photograph for each slide. */
#pragma once

#include "acquire/method.h"
#include "base/folder.h"

bool check_photo_count(Context *ctx, const char *folder, const Names *names, const Method *method,
                       Size projector);
