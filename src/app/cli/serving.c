/* Serving a page, for view and for the browser rig. */
#include "app/cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const Option SERVING_OPTIONS[] = {
    {"port", &INDEX, "N", "listen on this port (default: any free one)", .most = UINT16_MAX},
    {"no-open", .help = "print the address, and open no browser"},
    {0}};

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
    if (!http_start(http, (uint16_t)count_of(args, "port")))
        return failure("cannot listen on port %u: %s", count_of(args, "port"), strerror(errno));
    char address[32];
    snprintf(address, sizeof address, "http://127.0.0.1:%u/", http_port(http));
    puts(address);
    fflush(stdout);
    if (!given(args, "no-open"))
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
