/* The node's worker. It answers requests until its host has gone. */
#include "app/ofx/worker/frame.h"

#include <dirent.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* It runs beside any frame. A host's other children may keep the socket open, so the parent is
 * watched too. */
static void *end_with_host(void *host) {
    while (poll(&(struct pollfd){SOCKET_DESCRIPTOR, POLLRDHUP}, 1, 500) <= 0 &&
           getppid() == *(pid_t *)host)
        continue;
    _exit(0);
}

static bool is_still_wanted(void *shared, const char *task, double done) {
    (void)task, (void)done;
    return !((Exchange *)shared)->is_abandoned;
}

static void keep_warning(void *reply, const char *message) {
    snprintf(((NodeReply *)reply)->note, NOTE_BYTES, "%s", message);
}

static void answer(Worker *worker, Exchange *shared) {
    NodeReply *reply = &shared->reply;
    *reply = (NodeReply){0}, worker->problem[0] = '\0';
    lumat_context_set_progress(worker->ctx, is_still_wanted, shared);
    lumat_context_set_warning(worker->ctx, keep_warning, reply);
    if ((reply->has_failed = !answer_request(worker, &shared->request, (char *)shared, reply)))
        keep_warning(reply, *worker->problem ? worker->problem : lumat_context_error(worker->ctx));
}

/* They must not stay open here. glibc 2.28 has no closefrom(). */
static void close_hosts_files(void) {
    DIR *open_files = opendir("/proc/self/fd");
    for (const struct dirent *entry; open_files && (entry = readdir(open_files));) {
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > MEMORY_DESCRIPTOR && descriptor != dirfd(open_files))
            close(descriptor);
    }
    if (open_files)
        closedir(open_files);
}

int main(void) {
    static pid_t host;
    size_t bytes = sizeof(Exchange);
    Exchange *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, MEMORY_DESCRIPTOR, 0);
    if (shared == MAP_FAILED) {
        fputs("lumat-worker is started by lumat's OpenFX node, and not by hand\n", stderr);
        return 2;
    }
    close_hosts_files();
    signal(SIGINT, SIG_IGN); /* The host decides what Ctrl-C means. */
    host = getppid();
    pthread_t watcher;
    Worker worker = {lumat_context_new()};
    bool ok = worker.ctx && pthread_create(&watcher, NULL, end_with_host, &host) == 0;
    for (char token; ok && read(SOCKET_DESCRIPTOR, &token, 1) == 1;) {
        const size_t wanted = shared->request.bytes;
        if (wanted != bytes)
            shared = mremap(shared, bytes, wanted, MREMAP_MAYMOVE), bytes = wanted;
        if ((ok = shared != MAP_FAILED))
            answer(&worker, shared);
        ok = ok && write(SOCKET_DESCRIPTOR, &token, 1) == 1;
    }
    worker_close(&worker);
    return !ok;
}
