/* A server on loopback, behind the guard. Each connection has a thread. */
#pragma once

#include "app/viewer/exchange.h"

#include <stddef.h>
#include <stdint.h>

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

/* From the headers alone. The status is 0 if the request may go on, and `request->size` is then
 * the length of its body. */
Reply guard(Request *request);

/* The files of web/, which the build embeds. They are all that the server can serve. */

typedef struct {
    const char *name;
    struct {
        const uint8_t *data;
        size_t size;
    } bytes;
} PageFile;

/* The last has no name. */
extern const PageFile PAGE_FILES[];
