/* All but the last function runs in a signal handler. */
#include "app/cli/cli.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static uintptr_t read_hex(const char **text) {
    static const char DIGITS[] = "0123456789abcdef";
    uintptr_t value = 0;
    for (; **text && strchr(DIGITS, **text); ++*text)
        value = 16 * value + (uintptr_t)(strchr(DIGITS, **text) - DIGITS);
    *text += **text != '\0';
    return value;
}

/* A mapping's line is: first-end mode offset device inode path */
static const char *file_at(uintptr_t address, char line[PATH_MAX]) {
    const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    for (size_t length = 0; maps >= 0 && read(maps, line + length, 1) == 1;) {
        if (line[length] != '\n') {
            length += length + 1 < PATH_MAX;
            continue;
        }
        line[length] = '\0', length = 0;
        const char *rest = line;
        const uintptr_t first = read_hex(&rest), end = read_hex(&rest);
        if (first <= address && address < end)
            return strchr(rest, '/');
    }
    return NULL;
}

static void say(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(EXIT_FAILED);
}

static void on_bus_error(int number, siginfo_t *info, void *context) {
    (void)context;
    static atomic_flag is_said = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_said)) /* Another thread is saying it. */
        pause();
    char line[PATH_MAX];
    const char *path = file_at((uintptr_t)info->si_addr, line);
    if (!path) {
        signal(number, SIG_DFL);
        return;
    }
    say("lumat: "), say(path), say(": the file was changed while it was open; open it again\n");
    _exit(EXIT_FAILED);
}

void catch_bus_errors(void) {
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
}
