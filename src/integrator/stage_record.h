/* A small file that says which job made a finished stage, so that a sequence can skip it. */
#pragma once

#include "base/context.h"

/* The record is of this job, and the stage has not changed since. */
bool stage_is_recorded(const char *record, uint64_t job, const char *stage);

bool stage_record(Context *ctx, const char *record, uint64_t job, const char *stage);
