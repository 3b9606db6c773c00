/* The child stays in lumat's process group, so that it can ask questions at the terminal. Its
 * descendants therefore have to be looked for. */
#include "base/os/child.h"

#include "base/os/folder.h"
#include "base/os/threads.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const double SECONDS_TO_END = 1;

typedef LIST(pid_t) Processes;

static bool is_number(const char *name) { return isdigit((unsigned char)*name); }

/* 0 if it has ended. Its line is: number (name) state parent ... */
static pid_t parent_of(pid_t process) {
    char path[32], line[512] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", (int)process);
    FILE *file = fopen(path, "re");
    const char *name_end = file && fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    if (file)
        fclose(file);
    return name_end && strlen(name_end) > 4 && name_end[2] != 'Z'
               ? (pid_t)strtol(name_end + 4, NULL, 10)
               : 0;
}

static void find_family(pid_t child, Processes *family) {
    Context quiet = {0};
    SCOPED(names_free) Names all = {0};
    bool ok = LIST_PUSH(&quiet, family, child) && folder_list(&quiet, "/proc", is_number, &all);
    for (size_t k = 0; ok && k < family->count; k++)
        for (size_t i = 0; ok && i < all.count; i++) {
            const pid_t process = (pid_t)strtol(all.items[i], NULL, 10);
            ok = parent_of(process) != family->items[k] || LIST_PUSH(&quiet, family, process);
        }
}

/* They get a moment to let go of their devices. */
static void end_family(pid_t child) {
    Processes family = {0};
    find_family(child, &family);
    for (size_t k = 0; k < family.count; k++)
        kill(family.items[k], SIGTERM);
    const double deadline = seconds_now() + SECONDS_TO_END;
    for (size_t k = 0; k < family.count; k++) {
        while (parent_of(family.items[k]) && seconds_now() < deadline)
            usleep(5000);
        if (parent_of(family.items[k]))
            kill(family.items[k], SIGKILL);
    }
    free(family.items);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static bool await_child(Context *ctx, pid_t child, int *status) {
    for (useconds_t pause = 100;; pause += pause < 20000 ? pause / 16 : 0) {
        const pid_t ended = waitpid(child, status, WNOHANG);
        if (ended == child || (ended < 0 && errno != EINTR))
            return report_progress(ctx, ctx->task, ctx->done);
        if (pause > 2000 && !report_progress(ctx, ctx->task, ctx->done)) {
            end_family(child);
            return false;
        }
        usleep(pause);
    }
}

bool run_shell(Context *ctx, char *script, char *first, char *second) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child;
    const int error =
        posix_spawn(&child, "/bin/sh", &actions, NULL,
                    (char *[]){"sh", "-c", script, "sh", first, second, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return fail(ctx, LUMAT_ERROR_FILE, "cannot be started: %s", strerror(error));

    int status = 0;
    if (!await_child(ctx, child, &status))
        return fail(ctx, LUMAT_ERROR_CANCELLED, "was cancelled");
    if (WIFSIGNALED(status))
        return fail(ctx, LUMAT_ERROR_FILE, "was killed by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           fail(ctx, LUMAT_ERROR_FILE, "exited with status %d", WEXITSTATUS(status));
}
