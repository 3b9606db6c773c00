#include "integrator/stage_record.h"

#include "base/file.h"
#include "base/memory.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    uint64_t job, bytes, seconds, nanoseconds;
} Record;

static Record record_of(uint64_t job, const char *stage) {
    struct stat file = {0};
    stat(stage, &file);
    return (Record){job, (uint64_t)file.st_size, (uint64_t)file.st_mtim.tv_sec,
                    (uint64_t)file.st_mtim.tv_nsec};
}

bool stage_is_recorded(const char *record, uint64_t job, const char *stage) {
    SCOPED(file_unmap) Bytes bytes = {0};
    const Record expected = record_of(job, stage);
    return file_map(&(Context){0}, record, &bytes) && bytes.size == sizeof expected &&
           memcmp(bytes.data, &expected, sizeof expected) == 0;
}

bool stage_record(Context *ctx, const char *record, uint64_t job, const char *stage) {
    SCOPED(output_discard) Output output = {0};
    const Record made = record_of(job, stage);
    return output_open(ctx, record, &output) && output_write(ctx, &output, &made, sizeof made) &&
           output_commit(ctx, &output);
}
