/* Going on with a stage after an interruption, from its unfinished file and its journal. */
#pragma once

#include "transport/stage_write.h"

/* In place of stage_writer_open(). `next_block` then says where to go on. */
bool stage_writer_resume(Context *ctx, const char *path, const StageSetup *setup, uint64_t job,
                         StageWriter *writer);
