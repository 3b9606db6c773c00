/* The live viewer: a page on loopback that asks the library for pictures. */
#pragma once

#include "app/viewer/http.h"
#include "app/viewer/viewer.h"

typedef struct Server Server;

/* Takes over the context. On failure it gives NULL and the cause. */
Server *server_open(lumat_context *ctx, const ViewSetup *setup, char cause[CAUSE_BYTES]);
void server_close(Server *server);

/* Its `user` is the server. */
Handler server_answer;

/* Cancels the frame in progress. */
void server_interrupt(Server *server);
