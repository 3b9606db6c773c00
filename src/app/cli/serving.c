#include "app/cli/serving.h"

#include "app/report.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void open_browser(char *address) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    if (posix_spawnp(&child, "xdg-open", &actions, NULL, (char *[]){"xdg-open", address, NULL},
                     environ) != 0)
        note("xdg-open is not installed, so open that address yourself");
    posix_spawn_file_actions_destroy(&actions);
}

Exit start_serving(const Arguments *args, Http *http) {
    if (args->port > UINT16_MAX)
        return misuse("--port needs a number up to 65535");
    if (!http_start(http, (uint16_t)args->port))
        return failure("cannot listen on port %u: %s", args->port, strerror(errno));
    char address[32];
    snprintf(address, sizeof address, "http://127.0.0.1:%u/", http_port(http));
    puts(address);
    fflush(stdout);
    if (!args->no_open)
        open_browser(address);
    return EXIT_OK;
}

void serve_until_stopped(Http *http, Server *viewer) {
    note("press Ctrl-C to stop");
    report_await_signal();
    server_interrupt(viewer);
    http_stop(http);
    server_close(viewer);
}
