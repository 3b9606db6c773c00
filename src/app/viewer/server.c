/* The viewer's routes. A mutex lets one request at a time use the viewer. */
#include "app/viewer/server.h"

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
    {"GET", "/normals", LUMAT_KIND_STAGE, false, stage_normals},
    {"GET", "/command", LUMAT_KIND_STAGE, false, stage_command},
    {"GET", "/check", LUMAT_KIND_STAGE, false, check_lighting},
    {"GET", "/lighting", LUMAT_KIND_STAGE, false, stage_lighting},
    {"GET", "/paint", LUMAT_KIND_STAGE, false, stage_paint, true},
    {"GET", "/highlight", LUMAT_KIND_STAGE, false, stage_highlight, true},
    {"GET", "/match", LUMAT_KIND_STAGE, false, stage_match},
    {"GET", "/reference", LUMAT_KIND_STAGE, false, stage_reference},
    {"GET", "/env-lamps", LUMAT_KIND_STAGE, false, stage_env_lamps},
    {"GET", "/baked", LUMAT_KIND_STAGE, false, stage_baked},
    {"GET", "/frame", LUMAT_KIND_PROJECTOR, true, projector_frame},
    {"GET", "/probe", LUMAT_KIND_PROJECTOR, true, projector_probe},
    {"GET", "/pattern", LUMAT_KIND_PROJECTOR, false, projector_pattern},
    {"GET", "/command", LUMAT_KIND_PROJECTOR, false, projector_command},
};

enum { ROUTE_COUNT = sizeof ROUTES / sizeof *ROUTES };

struct Server {
    Viewer viewer;
    lumat_kind kind; /* The viewer's, which is read out of turn. */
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

/* Each of a stage's own routes answers for the frame and the lighting that its query gives. */
static Reply answer(Viewer *viewer, const Route *route, const Request *request) {
    const bool has_frame = route->kind == LUMAT_KIND_STAGE && route->answer != check_lighting;
    const char *problem = has_frame ? open_frame(viewer, request) : NULL;
    return problem ? reply_text(MHD_HTTP_BAD_REQUEST, problem) : route->answer(viewer, request);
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
    const Reply reply = overtaken ? (Reply){0} : answer(&server->viewer, route, request);
    lumat_context_set_progress(server->viewer.ctx, NULL, NULL);
    lumat_rest();
    pthread_mutex_unlock(&server->turn);
    if (!overtaken && !watch.cancelled)
        return reply;
    free(reply.data);
    return reply_text(MHD_HTTP_NO_CONTENT, "");
}

Reply server_answer(void *user, const char *method, const char *path, const Request *request) {
    Server *server = user;
    for (const Route *route = ROUTES; route < ROUTES + ROUTE_COUNT; route++)
        if (strcmp(method, route->method) == 0 && strcmp(path, route->path) == 0 &&
            (!route->kind || route->kind == server->kind))
            return answer_in_turn(server, route, request);
    return reply_page(method, path, "index.html");
}

Server *server_open(lumat_context *ctx, const ViewSetup *setup, char cause[CAUSE_BYTES]) {
    Server *server = calloc(1, sizeof(Server));
    const char *problem = server ? viewer_open(ctx, setup, &server->viewer) : "out of memory";
    if (problem) {
        snprintf(cause, CAUSE_BYTES, "%s", problem);
        server_close(server);
        return NULL;
    }
    server->kind = server->viewer.info.kind;
    lumat_context_set_progress(ctx, NULL, NULL);
    lumat_context_set_warning(ctx, NULL, NULL);
    pthread_mutex_init(&server->turn, NULL);
    return server;
}

void server_interrupt(Server *server) { server->interruptions++; }

void server_close(Server *server) {
    if (server)
        viewer_close(&server->viewer);
    free(server);
}
