/* --shard, and the name of a shard's file. */
#include "app/cli/cli.h"

#include <stdlib.h>
#include <string.h>

static long variable(const char *name, long fallback) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : fallback;
}

static bool is_ranked(const char *rank, const char *size, long least, long *index, long *count) {
    *index = 1 + variable(rank, -1), *count = variable(size, 0);
    return *index > 0 && *count >= least;
}

/* Returns what is wrong, or NULL. An array's task that runs mpirun is a whole job. */
static const char *ask_launcher(long *index, long *count) {
    const long task = variable("SLURM_ARRAY_TASK_ID", -1),
               step = variable("SLURM_ARRAY_TASK_STEP", 1);
    const long least = task >= 0 ? 2 : 1;
    const bool is_mpich = task < 0 || getenv("MPI_LOCALNRANKS");
    if (is_ranked("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", least, index, count) ||
        (is_mpich && is_ranked("PMI_RANK", "PMI_SIZE", least, index, count)))
        return NULL;
    if (task < 0)
        return is_ranked("SLURM_PROCID", "SLURM_NTASKS", 1, index, count)
                   ? NULL
                   : "it needs to run under MPI, srun or a Slurm array";
    if (variable("SLURM_STEP_NUM_TASKS", 1) > 1 || variable("PMI_SIZE", 1) > 1 ||
        variable("SLURM_PROCID", 0) > 0)
        return "srun has started several processes in one task of an array";
    *count = variable("SLURM_ARRAY_TASK_COUNT", 0);
    *index = 1 + (task - variable("SLURM_ARRAY_TASK_MIN", 0)) / (step > 0 ? step : 1);
    return *count < 2 ? "an array of one task does not say how many shards there are"
           : *index < 1 || *index > *count ? "a Slurm array must be evenly spaced"
                                           : NULL;
}

static bool parse_fraction(const char *text, long *index, long *count) {
    char *end;
    *index = strtol(text, &end, 10);
    *count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    return *end == '\0';
}

/* Launched processes share one command line, so if the name has no place for their number, it goes
 * before the extension. */
static FileName name_shard(const char *name, bool launched, uint32_t index) {
    const char *dot = strrchr(basename(name), '.');
    return has_number(name) || !launched
               ? with_number(name, index)
               : format_name("%.*s.%u%s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name,
                             index, dot ? dot : "");
}

/* Part of an array, run again, looks like a smaller job. */
static Exit check_not_anothers(lumat_context *ctx, lumat_shard shard, const char *path) {
    lumat_shard there = {0, 0};
    if (lumat_shard_of_file(ctx, path, &there) || there.count == 0 ||
        (there.index == shard.index && there.count == shard.count))
        return EXIT_OK;
    return misuse("%s is shard %u of %u, and --shard auto would make it %u of %u; remove it, or "
                  "give --shard K/N",
                  path, there.index, there.count, shard.index, shard.count);
}

Exit choose_shard(const Arguments *args, lumat_shard *shard) {
    *shard = (lumat_shard){0, 0};
    if (!text_of(args, "shard"))
        return EXIT_OK;
    const bool launched = strcmp(text_of(args, "shard"), "auto") == 0;
    long index = 0, count = 0;
    const char *problem = launched ? ask_launcher(&index, &count) : NULL;
    if (problem)
        return misuse("--shard auto cannot tell which shard this is: %s; give --shard K/N",
                      problem);
    if ((!launched && !parse_fraction(text_of(args, "shard"), &index, &count)) || index < 1 ||
        index > count || count > INT32_MAX)
        return misuse("--shard needs auto, or K/N with K from 1 to N, not \"%s\"",
                      text_of(args, "shard"));
    *shard = (lumat_shard){(uint32_t)index, (uint32_t)count};
    return EXIT_OK;
}

Exit read_shard(lumat_context *ctx, const Arguments *args, lumat_shard *shard, FileName *path) {
    *path = format_name("%s", text_of(args, "output"));
    Exit status = choose_shard(args, shard);
    if (status != EXIT_OK || !given(args, "shard"))
        return status;
    const bool launched = says(args, "shard", "auto");
    *path = name_shard(text_of(args, "output"), launched, shard->index);
    status = launched ? check_not_anothers(ctx, *shard, path->text) : EXIT_OK;
    return status != EXIT_OK ? status : outcome(ctx, claim_output(ctx, args, path->text));
}
