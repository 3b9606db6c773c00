/* What the program says on stderr: errors, warnings and progress. */
#pragma once

#include "app/command.h"

/* Sends the library's warnings and progress to stderr, and lets Ctrl-C cancel its work. */
void report_attach(lumat_context *ctx, bool quiet);

/* The same with only the warnings, for another thread's context. */
void report_warnings(lumat_context *ctx);

/* Clears the progress line. If a signal has cancelled the work, the program dies of it. */
void report_finish(void);

/* For a command that ends, with success, at Ctrl-C. */
void report_await_signal(void);

/* Whether a signal has come. The second also draws the progress, and gives the opposite. */
bool is_stopping(void);
bool show_progress(const char *task, double done);

/* Shows the progress of the program's own loop over frames. Fails if a signal has come. */
Exit report_frame(const char *task, uint32_t frame, uint32_t frames);

/* Prints one line, and returns `status`. A quiet program prints only its errors. */
Exit report(Exit status, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define note(...) report(EXIT_OK, __VA_ARGS__)
#define warning(...) report(EXIT_OK, "warning: " __VA_ARGS__)
#define misuse(...) report(EXIT_USAGE, __VA_ARGS__)
#define failure(...) report(EXIT_FAILED, __VA_ARGS__)

/* The exit status for a command's library calls. `failed` is their statuses joined by ||. */
Exit outcome(const lumat_context *ctx, bool failed);
