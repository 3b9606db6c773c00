#include "shards.h"

#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where launchers say which process this is. MPI comes first, since it may run inside Slurm. */
static const struct {
    const char *rank, *count, *first, *step;
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT", "SLURM_ARRAY_TASK_MIN",
     "SLURM_ARRAY_TASK_STEP"},
    {"SLURM_PROCID", "SLURM_NTASKS"},
};

static long variable(const char *name, long fallback) {
    const char *text = name ? getenv(name) : NULL;
    return text ? strtol(text, NULL, 10) : fallback;
}

static bool ask_launcher(long *index, long *count) {
    for (size_t i = 0; i < sizeof LAUNCHERS / sizeof *LAUNCHERS; i++) {
        const long rank = variable(LAUNCHERS[i].rank, -1), step = variable(LAUNCHERS[i].step, 1);
        *count = variable(LAUNCHERS[i].count, 0);
        *index = 1 + (rank - variable(LAUNCHERS[i].first, 0)) / (step > 0 ? step : 1);
        if (rank >= 0 && *count > 0)
            return true;
    }
    return false;
}

static bool parse_fraction(const char *text, long *index, long *count) {
    char *end;
    *index = strtol(text, &end, 10);
    *count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    return *end == '\0';
}

/* A run of # in the name takes the number. Launched processes share one command line, so without
 * one their number goes before the extension. */
static void name_shard(const char *name, bool launched, ShardOutput *output) {
    const char *slash = strrchr(name, '/'), *base = slash ? slash + 1 : name,
               *mark = strchr(base, '#'), *dot = strrchr(base, '.');
    const unsigned index = output->shard.index;
    if (mark)
        snprintf(output->path, sizeof output->path, "%.*s%0*u%s", (int)(mark - name), name,
                 (int)strspn(mark, "#"), index, mark + strspn(mark, "#"));
    else if (launched)
        snprintf(output->path, sizeof output->path, "%.*s.%u%s",
                 (int)(dot ? (size_t)(dot - name) : strlen(name)), name, index, dot ? dot : "");
}

Exit read_shard(const Arguments *args, ShardOutput *output) {
    output->shard = (lumat_shard){0, 0};
    snprintf(output->path, sizeof output->path, "%s", args->output);
    if (!args->shard)
        return EXIT_OK;
    const bool launched = strcmp(args->shard, "auto") == 0;
    long index = 0, count = 0;
    if (launched && !ask_launcher(&index, &count))
        return misuse("--shard auto needs to run under MPI, srun or a Slurm array");
    if ((!launched && !parse_fraction(args->shard, &index, &count)) || index < 1 || index > count ||
        count > INT32_MAX)
        return launched ? misuse("the launcher makes this shard %ld of %ld; a Slurm array must be "
                                 "evenly spaced",
                                 index, count)
                        : misuse("--shard needs auto, or K/N with K from 1 to N, not \"%s\"",
                                 args->shard);
    output->shard = (lumat_shard){(uint32_t)index, (uint32_t)count};
    name_shard(args->output, launched, output);
    return EXIT_OK;
}
