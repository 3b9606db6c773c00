#include "app/viewer/http.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CONNECTIONS = 64 };

/* A query may hold a gel and a fill of 642 colours each. */
enum { REQUEST_BYTES = 256 << 10 };

static const char *type_of(const char *name) {
    return strstr(name, ".js")    ? "text/javascript"
           : strstr(name, ".css") ? "text/css"
                                  : "text/html; charset=utf-8";
}

Reply reply_page(const char *method, const char *path, const char *home) {
    const char *name = strcmp(path, "/") == 0 ? home : path + (*path == '/');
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
static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_size, void **state) {
    (void)version;
    const Http *http = user;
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
        return send_reply(connection, http->handler(http->user, method, path, request));
    if (*piece_size > request->size - request->received)
        return MHD_NO;
    memcpy(request->body + request->received, piece, *piece_size);
    request->received += *piece_size;
    *piece_size = 0;
    return MHD_YES;
}

static void on_finished(void *user, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode reason) {
    (void)user, (void)connection, (void)reason;
    free(*state);
}

/* The socket is made here, because libmicrohttpd does not keep the errno of its own failure. */
bool http_start(Http *http, uint16_t port) {
    const struct sockaddr_in loopback = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(listener, (const struct sockaddr *)&loopback, sizeof loopback) ||
        listen(listener, SOMAXCONN))
        return false;
    http->daemon = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION, 0,
                                    NULL, NULL, on_request, http, MHD_OPTION_LISTEN_SOCKET,
                                    listener, MHD_OPTION_CONNECTION_LIMIT,
                                    (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, 300u,
                                    MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES,
                                    MHD_OPTION_NOTIFY_COMPLETED, on_finished, NULL, MHD_OPTION_END);
    return http->daemon != NULL;
}

uint16_t http_port(const Http *http) {
    return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

void http_stop(Http *http) {
    if (http->daemon)
        MHD_stop_daemon(http->daemon);
    http->daemon = NULL;
}
