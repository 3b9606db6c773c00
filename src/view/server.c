/* HTTP. Each connection has a thread, and a mutex lets one at a time use the viewer. */
#include "server.h"

#include "guard.h"
#include "page.h"

#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *method, *path;
    lumat_kind kind; /* 0 for both. */
    bool newest_wins;
    Answer *answer;
    bool interrupts; /* It makes a frame in progress stale. */
} Route;

static const Route ROUTES[] = {
    {"GET", "/file", 0, false, describe_file},
    {"GET", "/changes", 0, false, report_changes},
    {"POST", "/upload", 0, false, take_upload, true},
    {"GET", "/frame", LUMAT_KIND_STAGE, true, stage_frame, true},
    {"GET", "/panorama", LUMAT_KIND_STAGE, true, stage_panorama},
    {"GET", "/plan", LUMAT_KIND_STAGE, true, stage_plan},
    {"GET", "/frame", LUMAT_KIND_PROJECTOR, true, projector_frame},
    {"GET", "/probe", LUMAT_KIND_PROJECTOR, true, projector_probe},
    {"GET", "/pattern", LUMAT_KIND_PROJECTOR, false, projector_pattern},
};

enum { ROUTE_COUNT = sizeof ROUTES / sizeof *ROUTES, MOST_CONNECTIONS = 64 };

struct Server {
    struct MHD_Daemon *daemon;
    Viewer viewer;
    pthread_mutex_t turn;
    atomic_uint tickets[ROUTE_COUNT][2]; /* The latest, for each side. */
    atomic_uint interruptions;
};

typedef struct {
    const Server *server;
    unsigned interruptions; /* When the request came. */
    bool cancelled;
} Watch;

static bool is_still_wanted(void *user, const char *task, double done) {
    (void)task, (void)done;
    Watch *watch = user;
    watch->cancelled |= watch->server->interruptions != watch->interruptions;
    return !watch->cancelled;
}

/* A request is dropped if a newer one for the same picture has come while it waited. A stage's
 * frame at rest may take seconds, so it is dropped even once it has begun. One that says patient=on
 * displaces no other, so that two pages cannot cancel each other's for ever. */
static Reply answer_in_turn(Server *server, const Route *route, const Request *request) {
    const bool is_saved = !request_says(request, "save", ""),
               is_patient = request_says(request, "patient", "on"),
               droppable = route->newest_wins && !is_saved;
    atomic_uint *latest = &server->tickets[route - ROUTES][side_of(request)];
    const unsigned ticket = droppable && !is_patient ? ++*latest : *latest;
    Watch watch = {server, route->interrupts && !is_saved && !is_patient ? ++server->interruptions
                                                                         : server->interruptions};
    const bool cancellable = droppable && route->interrupts && !is_moving(request);

    pthread_mutex_lock(&server->turn);
    const bool overtaken = droppable && ticket != *latest;
    lumat_context_set_progress(server->viewer.ctx, cancellable ? is_still_wanted : NULL, &watch);
    const Reply reply = overtaken ? (Reply){0} : route->answer(&server->viewer, request);
    lumat_context_set_progress(server->viewer.ctx, NULL, NULL);
    lumat_rest();
    pthread_mutex_unlock(&server->turn);
    if (!overtaken && !watch.cancelled)
        return reply;
    free(reply.data);
    return reply_text(MHD_HTTP_NO_CONTENT, "");
}

static const char *type_of(const char *name) {
    return strstr(name, ".js")    ? "text/javascript"
           : strstr(name, ".css") ? "text/css"
                                  : "text/html; charset=utf-8";
}

static Reply dispatch(Server *server, const char *method, const char *path,
                      const Request *request) {
    for (const Route *route = ROUTES; route < ROUTES + ROUTE_COUNT; route++)
        if (strcmp(method, route->method) == 0 && strcmp(path, route->path) == 0 &&
            (!route->kind || route->kind == server->viewer.info.kind))
            return answer_in_turn(server, route, request);
    const char *name = strcmp(path, "/") == 0 ? "index.html" : path + (*path == '/');
    for (const PageFile *file = PAGE_FILES; file->name; file++)
        if (strcmp(method, "GET") == 0 && strcmp(name, file->name) == 0)
            return reply_copy(MHD_HTTP_OK, type_of(name), file->bytes.data, file->bytes.size);
    return reply_text(MHD_HTTP_NOT_FOUND, "the viewer has no such page");
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply reply) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(reply.size, reply.data, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        free(reply.data);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", reply.type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy",
                            "default-src 'self'; img-src data:; frame-ancestors 'none'");
    const enum MHD_Result result = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

/* It is called with the headers, then with each piece of the body, and then once more. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_size, void **state) {
    (void)version;
    Request *request = *state;
    if (!request) {
        Request first = {connection};
        const Reply refusal = guard(&first);
        if (refusal.status)
            return send_reply(connection, refusal);
        *state = request = malloc(sizeof(Request) + first.size);
        if (request)
            *request = (Request){connection, (uint8_t *)(request + 1), first.size};
        return request ? MHD_YES : MHD_NO;
    }
    if (*piece_size == 0)
        return send_reply(connection, dispatch(server, method, path, request));
    if (*piece_size > request->size - request->received)
        return MHD_NO;
    memcpy(request->body + request->received, piece, *piece_size);
    request->received += *piece_size;
    *piece_size = 0;
    return MHD_YES;
}

static void on_finished(void *server, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode reason) {
    (void)server, (void)connection, (void)reason;
    free(*state);
}

Server *server_start(lumat_context *ctx, const ViewSetup *setup, uint16_t port,
                     char cause[CAUSE_BYTES]) {
    Server *server = calloc(1, sizeof(Server));
    const char *problem = server ? viewer_open(ctx, setup, &server->viewer) : "out of memory";
    if (problem) {
        snprintf(cause, CAUSE_BYTES, "%s", problem);
        server_stop(server);
        return NULL;
    }
    lumat_context_set_progress(ctx, NULL, NULL);
    lumat_context_set_warning(ctx, NULL, NULL);
    pthread_mutex_init(&server->turn, NULL);
    struct sockaddr_in loopback = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    server->daemon = MHD_start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION, port, NULL, NULL, on_request,
        server, MHD_OPTION_SOCK_ADDR, &loopback, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, 300u,
        MHD_OPTION_NOTIFY_COMPLETED, on_finished, NULL, MHD_OPTION_END);
    if (server->daemon)
        return server;
    snprintf(cause, CAUSE_BYTES, "cannot listen on port %u: %s", port, strerror(errno));
    server_stop(server);
    return NULL;
}

uint16_t server_port(const Server *server) {
    return MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

void server_stop(Server *server) {
    if (!server)
        return;
    server->interruptions++;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    viewer_close(&server->viewer);
    free(server);
}
