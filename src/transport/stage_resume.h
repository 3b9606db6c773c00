/* Going on with a stage after an interruption. Its planes wait in the unfinished file, and a
 * journal has the rest of each tile. */
#pragma once

#include "transport/stage_write.h"

/* In place of stage_writer_open(). `next_tile` then says where to go on. */
bool stage_writer_resume(Context *ctx, const char *path, const StageSetup *setup, uint64_t job,
                         StageWriter *writer);
