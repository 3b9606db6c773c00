#include "app/report.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t stopping_signal;
static bool is_quiet;

static struct {
    bool enabled;
    _Atomic bool showing; /* Any thread's message clears it. */
    const char *task;
    double done, started, drawn;
} bar;

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void clear_bar(void) {
    if (bar.showing)
        fputs("\r\033[K", stderr);
    bar.showing = false;
}

static void draw_bar(const char *task, double done) {
    const double now = seconds_now();
    if (task != bar.task || done < bar.done - 0.5)
        bar.started = bar.drawn = now;
    bar.task = task;
    bar.done = done;
    if (done >= 1) {
        clear_bar();
    } else if (done > 0 && now - bar.drawn > 0.2) {
        const long left = (long)((now - bar.started) * (1 - done) / done) + 1;
        fprintf(stderr, "\r\033[K%s: %.0f%%, %ld:%02ld left", task, 100 * done, left / 60,
                left % 60);
        bar.drawn = now;
        bar.showing = true;
    }
}

bool is_stopping(void) { return stopping_signal != 0; }

bool show_progress(const char *task, double done) {
    if (bar.enabled)
        draw_bar(task, done);
    return !is_stopping();
}

static bool on_progress(void *user, const char *task, double done) {
    (void)user;
    return show_progress(task, done);
}

static void on_warning(void *user, const char *message) {
    (void)user;
    clear_bar();
    fprintf(stderr, "lumat: warning: %s\n", message);
}

static void on_signal(int number) { stopping_signal = number; }

void report_warnings(lumat_context *ctx) {
    if (!is_quiet)
        lumat_context_set_warning(ctx, on_warning, NULL);
}

void report_attach(lumat_context *ctx, bool quiet) {
    is_quiet = quiet;
    bar.enabled = !quiet && isatty(STDERR_FILENO);
    lumat_context_set_progress(ctx, on_progress, NULL);
    report_warnings(ctx);

    /* The first signal lets the library remove its unfinished file. A second ends the program. */
    const struct sigaction once = {.sa_handler = on_signal,
                                   .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    signal(SIGXFSZ, SIG_IGN); /* A file past the size limit is then a write error like any other. */
}

void report_finish(void) {
    clear_bar();
    if (stopping_signal)
        raise(stopping_signal);
}

void report_await_signal(void) {
    while (!stopping_signal) /* Any thread may get it. */
        usleep(50000);
    stopping_signal = 0;
}

Exit report(Exit status, const char *format, ...) {
    if (status == EXIT_OK && is_quiet)
        return status;
    clear_bar();
    va_list values;
    va_start(values, format);
    fputs("lumat: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    return status;
}

Exit outcome(const lumat_context *ctx, bool failed) {
    return failed ? failure("%s", lumat_context_error(ctx)) : EXIT_OK;
}

Exit report_frame(const char *task, uint32_t frame, uint32_t frames) {
    return show_progress(task, (double)frame / frames) ? EXIT_OK : failure("cancelled");
}
