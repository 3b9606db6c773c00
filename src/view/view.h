/* The live viewer: a page on loopback that asks the library for pictures. */
#pragma once

#include <lumat/lumat.h>

/* What it names must outlive the server. */
typedef struct {
    const char *path;
    const lumat_transport *T;
    double exposure;

    const char *pattern; /* For a projector. */

    /* For a stage. */
    const char *const *panoramas;
    size_t panorama_count;
    const lumat_image *default_panorama; /* If there are none, until the user gives one. */
    double rotate;
    lumat_set *set;
    const lumat_position *from;
    lumat_position at;
} ViewSetup;

typedef struct Server Server;

enum { CAUSE_BYTES = 1024 };

/* Takes over the context. Port 0 is any free one. On failure it gives NULL and the cause. */
Server *server_start(lumat_context *ctx, const ViewSetup *setup, uint16_t port,
                     char cause[CAUSE_BYTES]);
uint16_t server_port(const Server *server);
void server_stop(Server *server);
