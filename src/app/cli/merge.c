#include "app/cli/cli.h"

#include <limits.h>

static Exit run(lumat_context *ctx, const Arguments *args) {
    size_t count = 0;
    while (args->operands[count])
        count++;
    if (count == 0)
        return misuse("merge needs the files that --shard wrote");
    return outcome(
        ctx, lumat_merge(ctx, (const char *const *)args->operands, count, text_of(args, "output")));
}

static const Option OPTIONS[] = {OUTPUT("FILE.lmt", "the whole T to write"), {0}};

const Command MERGE_COMMAND = {
    .name = "merge",
    .usage = "PART.lmt... -o FILE.lmt",
    .summary = "Join the shards of a stage or a capture",
    .operand_count = INT_MAX,
    .optional_operands = INT_MAX,
    .options = OPTIONS,
    .run = run,
};
