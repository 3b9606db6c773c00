/* A server on loopback, behind the guard. Each connection has a thread. */
#pragma once

#include "exchange.h"

typedef Reply Handler(void *user, const char *method, const char *path, const Request *request);

typedef struct {
    Handler *handler;
    void *user;
    struct MHD_Daemon *daemon;
} Http;

/* Port 0 is any free one. On failure, errno has the cause. */
bool http_start(Http *http, uint16_t port);
uint16_t http_port(const Http *http);

/* It waits for the handlers that are running. */
void http_stop(Http *http);

/* A file of web/. The path "/" gives `home`. */
Reply reply_page(const char *method, const char *path, const char *home);
