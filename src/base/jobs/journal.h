/* What an interrupted job needs to go on: records that are appended to a file. Each has a checksum,
 * so one that was torn, or that another job wrote, reads as the end. */
#pragma once

#include "base/os/file.h"

/* Beside a job's output. */
#define RESUME_PATH "%s.resume"

/* Stands for everything that decides a job's bytes, the library's version included. */
uint64_t job_key(const uint64_t *facts, size_t count);
#define JOB_KEY(...) job_key((uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

/* Declare it SCOPED(journal_close). */
typedef struct {
    char *path;
    uint64_t job;
    FILE *stream; /* NULL until there is a file. */
    uint64_t end; /* Of the records that have been accepted or appended. */
    bool is_scratch;
} Journal;

/* A file that another job left is removed, with a warning. */
bool journal_open(Context *ctx, const char *path, uint64_t job, Journal *journal);

/* For a job that cannot be resumed: a file beside `path` that goes with the process. */
bool journal_open_scratch(Context *ctx, const char *path, Journal *journal);
void journal_close(Journal *journal);

/* The next record, for free(), or NULL. */
void *journal_peek(const Journal *journal, size_t *size);
void journal_accept(Journal *journal, size_t size);

/* One record, in pieces. It replaces any that were not accepted. */
bool journal_append(Context *ctx, Journal *journal, const Bytes *pieces, size_t count);

/* Part of a record that was accepted or appended. A record's last byte is just before its `end`. */
bool journal_read_back(Context *ctx, const Journal *journal, uint64_t offset, void *data,
                       size_t size);

void journal_remove(Journal *journal);

void warn_of_other_job(Context *ctx, const char *path);
void tell_of_resuming(Context *ctx, const char *path, double done);
