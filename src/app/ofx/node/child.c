#include "app/ofx/node/child.h"

#include "app/ofx/node/host.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How often a render asks the host whether to abort, in milliseconds. */
enum { PATIENCE = 5 };

/* A host may reap its children itself, after which the number could be another process's. It
 * returns the status of one that had ended. */
static int end_process(pid_t process) {
    int status = 0;
    if (waitpid(process, &status, WNOHANG) == 0 && kill(process, SIGKILL) == 0)
        while (waitpid(process, &status, 0) < 0 && errno == EINTR)
            continue;
    return status;
}

static int stop(Child *child) {
    const int status = child->process ? end_process(child->process) : 0;
    if (child->process)
        close(child->socket), close(child->memory);
    if (child->shared)
        munmap(child->shared, child->bytes);
    *child = (Child){0};
    return status;
}

void child_stop(Child *child) { stop(child); }

static ChildOutcome failed(Child *child, NodeReply *reply, const char *what, int error) {
    char cause[200];
    *reply = (NodeReply){.has_failed = true};
    snprintf(reply->note, NOTE_BYTES, "%.900s: %s", what, strerror_r(error, cause, sizeof cause));
    stop(child);
    return CHILD_FAILED;
}

static ChildOutcome ended(Child *child, NodeReply *reply) {
    const int status = stop(child);
    *reply = (NodeReply){.has_failed = true};
    if (WIFEXITED(status) && WEXITSTATUS(status) == 127)
        snprintf(reply->note, NOTE_BYTES,
                 "the relighter cannot load its libraries; install lumat again");
    else
        snprintf(reply->note, NOTE_BYTES,
                 "the relighter ended in mid-frame, with %s %d; the next frame starts it again",
                 WIFSIGNALED(status) ? "signal" : "status",
                 WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    return CHILD_FAILED;
}

/* The host's environment, for free(), but for what would give the worker the host's libraries. Its
 * threads must not spin between frames, when the host needs the cores. */
static char **own_environment(void) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **kept = calloc(count + 2, sizeof(char *));
    if (kept)
        kept[0] = "OMP_WAIT_POLICY=passive";
    for (size_t k = 0, n = 1; kept && k < count && environ[k]; k++)
        if (strncmp(environ[k], "LD_", 3) != 0)
            kept[n++] = environ[k];
    return kept;
}

/* The worker lies beside this plug-in. */
static void find_worker(char path[NAME_BYTES]) {
    Dl_info own = {""};
    dladdr(&suites, &own);
    const char *slash = strrchr(own.dli_fname, '/');
    snprintf(path, NAME_BYTES, "%.*slumat-worker", slash ? (int)(slash + 1 - own.dli_fname) : 0,
             own.dli_fname);
}

/* Each descriptor is first moved past both of their places, so that neither replaces the other. It
 * returns an error's number, or 0. */
static int spawn(char *path, int socket, int memory, pid_t *process) {
    const int moved[] = {fcntl(socket, F_DUPFD_CLOEXEC, MEMORY_DESCRIPTOR + 1),
                         fcntl(memory, F_DUPFD_CLOEXEC, MEMORY_DESCRIPTOR + 1)};
    char **environment = own_environment();
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = environment
                    ? posix_spawn_file_actions_adddup2(&actions, moved[0], SOCKET_DESCRIPTOR)
                    : ENOMEM;
    error = error ? error : posix_spawn_file_actions_adddup2(&actions, moved[1], MEMORY_DESCRIPTOR);
    error = error ? error
                  : posix_spawn(process, path, &actions, &attributes, (char *[]){path, NULL},
                                environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(environment);
    for (size_t k = 0; k < 2; k++)
        if (moved[k] >= 0)
            close(moved[k]);
    return error;
}

/* The memory is sealed against shrinking, which would fault the host. */
static ChildOutcome start(Child *child, NodeReply *reply) {
    char path[NAME_BYTES];
    int ends[2] = {-1, -1};
    pid_t process = 0;
    find_worker(path);
    const int memory = memfd_create("lumat", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    const int error = memory < 0 || fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK) != 0 ||
                              socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0
                          ? errno
                          : spawn(path, ends[1], memory, &process);
    const int unneeded[] = {ends[1], error ? ends[0] : -1, error ? memory : -1};
    for (size_t k = 0; k < 3; k++)
        if (unneeded[k] >= 0)
            close(unneeded[k]);
    if (error)
        return failed(child, reply, path, error);
    *child = (Child){process, ends[0], memory};
    return CHILD_DONE;
}

/* Its pages are claimed now, so that a lack of them is an error, and not a fault later. */
static ChildOutcome grow(Child *child, size_t bytes, NodeReply *reply) {
    int error;
    while ((error = posix_fallocate(child->memory, 0, (off_t)bytes)) == EINTR)
        continue;
    void *shared = error ? MAP_FAILED
                         : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
                                child->memory, 0);
    if (shared == MAP_FAILED)
        return failed(child, reply, "there is no memory for the pictures", error ? error : errno);
    if (child->shared)
        munmap(child->shared, child->bytes);
    child->shared = shared, child->bytes = bytes;
    return CHILD_DONE;
}

static ChildOutcome await_reply(Child *child, OfxEffect *render, NodeReply *reply) {
    child->owes_reply = true;
    for (char token;;) {
        if (render && suites.effects->should_abort(render)) {
            child->shared->is_abandoned = true;
            return CHILD_ABORTED;
        }
        poll(&(struct pollfd){child->socket, POLLIN}, 1, PATIENCE);
        const ssize_t count = recv(child->socket, &token, 1, MSG_DONTWAIT);
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
            return ended(child, reply);
        if (count == 1) {
            child->owes_reply = false;
            return CHILD_DONE;
        }
    }
}

/* A worker that has ended between frames is simply replaced. */
ChildOutcome child_prepare(Child *child, size_t bytes, OfxEffect *render, NodeReply *reply) {
    if (child->owes_reply && await_reply(child, render, reply) == CHILD_ABORTED)
        return CHILD_ABORTED;
    if (child->process && poll(&(struct pollfd){child->socket, POLLIN}, 1, 0) > 0)
        stop(child);
    if (!child->process && start(child, reply) != CHILD_DONE)
        return CHILD_FAILED;
    return bytes > child->bytes ? grow(child, bytes, reply) : CHILD_DONE;
}

ChildOutcome child_ask(Child *child, const NodeRequest *request, OfxEffect *render,
                       NodeReply *reply) {
    child->shared->request = *request, child->shared->request.bytes = child->bytes;
    child->shared->is_abandoned = false;
    while (send(child->socket, "", 1, MSG_NOSIGNAL) != 1)
        if (errno != EINTR)
            return ended(child, reply);
    const ChildOutcome outcome = await_reply(child, render, reply);
    if (outcome != CHILD_DONE)
        return outcome;
    *reply = child->shared->reply, reply->note[NOTE_BYTES - 1] = '\0';
    return reply->has_failed ? CHILD_FAILED : CHILD_DONE;
}
