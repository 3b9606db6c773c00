/* The live viewer: a page on loopback that asks the library for pictures. */
#pragma once

#include "viewer.h"

typedef struct Server Server;

enum { CAUSE_BYTES = 1024 };

/* Takes over the context. Port 0 is any free one. On failure it gives NULL and the cause. */
Server *server_start(lumat_context *ctx, const ViewSetup *setup, uint16_t port,
                     char cause[CAUSE_BYTES]);
uint16_t server_port(const Server *server);
void server_stop(Server *server);
