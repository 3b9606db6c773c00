#include "base/jobs/journal.h"

#include "base/memory.h"
#include "base/os/folder.h"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

typedef struct {
    uint64_t size, checksum;
} RecordHeader;

uint64_t job_key(const uint64_t *facts, size_t count) {
    return XXH3_64bits_withSeed(facts, count * sizeof *facts,
                                XXH3_64bits(LUMAT_VERSION, sizeof LUMAT_VERSION));
}

void warn_of_other_job(Context *ctx, const char *path) {
    warn(ctx, "%s is damaged or from another scene or other settings, so the job starts again",
         path);
}

void tell_of_resuming(Context *ctx, const char *path, double done) {
    warn(ctx, "%s: resuming an interrupted job, with %.0f%% done", path, 100 * done);
}

bool journal_open(Context *ctx, const char *path, uint64_t job, Journal *journal) {
    *journal = (Journal){copy_text(ctx, path), job, fopen(path, "r+be")};
    size_t size;
    SCOPED_MEMORY void *first = journal_peek(journal, &size);
    if (journal->path && journal->stream && !first) {
        warn_of_other_job(ctx, path);
        journal_remove(journal);
    }
    return journal->path != NULL;
}

bool journal_open_scratch(Context *ctx, const char *path, Journal *journal) {
    SCOPED(output_discard) Output scratch = {0};
    if (!output_open_scratch(ctx, path, &scratch))
        return false;
    *journal = (Journal){TAKE(scratch.path), .stream = TAKE(scratch.stream), .is_scratch = true};
    return true;
}

void journal_close(Journal *journal) {
    if (journal->stream)
        fclose(journal->stream);
    free(journal->path);
}

void *journal_peek(const Journal *journal, size_t *size) {
    RecordHeader header;
    if (!journal->stream || fseek(journal->stream, (long)journal->end, SEEK_SET) != 0 ||
        fread(&header, sizeof header, 1, journal->stream) != 1 ||
        header.size > stream_size(journal->stream) - journal->end)
        return NULL;
    *size = header.size;
    SCOPED_MEMORY void *record = malloc(header.size + 1);
    return record && fread(record, 1, header.size, journal->stream) == header.size &&
                   XXH3_64bits_withSeed(record, header.size, journal->job) == header.checksum
               ? TAKE(record)
               : NULL;
}

void journal_accept(Journal *journal, size_t size) { journal->end += sizeof(RecordHeader) + size; }

bool journal_append(Context *ctx, Journal *journal, const Bytes *pieces, size_t count) {
    XXH3_state_t state = {0};
    XXH3_64bits_reset_withSeed(&state, journal->job);
    RecordHeader header = {0};
    for (size_t k = 0; k < count; k++) {
        XXH3_64bits_update(&state, pieces[k].data, pieces[k].size);
        header.size += pieces[k].size;
    }
    header.checksum = XXH3_64bits_digest(&state);

    FILE *stream = journal->stream =
        journal->stream ? journal->stream : fopen(journal->path, "w+be");
    bool ok = stream && stream_cut(stream, journal->end) &&
              fwrite(&header, sizeof header, 1, stream) == 1;
    for (size_t k = 0; ok && k < count; k++)
        ok = pieces[k].size == 0 || fwrite(pieces[k].data, pieces[k].size, 1, stream) == 1;
    if (!ok || fflush(stream) != 0)
        return system_failure(ctx, journal->path, "write");
    journal_accept(journal, header.size);
    return true;
}

bool journal_read_back(Context *ctx, const Journal *journal, uint64_t offset, void *data,
                       size_t size) {
    return output_read_back(ctx, &(Output){journal->stream, journal->path}, offset, data, size);
}

void journal_remove(Journal *journal) {
    if (!journal->stream || journal->is_scratch)
        return;
    fclose(TAKE(journal->stream));
    file_remove(journal->path);
    journal->end = 0;
}
