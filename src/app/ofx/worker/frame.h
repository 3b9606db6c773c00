/* A request's frame. The worker keeps its stage and its lighting from one to the next. */
#pragma once

#include "app/ofx/worker/pictures.h"

#include <sys/stat.h>

/* Start it zeroed, but for its context. */
typedef struct {
    lumat_context *ctx;
    lumat_transport *stage;
    struct stat stage_file; /* As it was opened. */
    lumat_lighting *lighting;
    lumat_image *inputs[PICTURE_OUTPUT];
    ColourMatrix to_host, to_stage;
    char problem[NOTE_BYTES]; /* A failure of the worker's own, and not the library's. */
} Worker;

/* False on failure. It fills in the reply's size. */
bool answer_request(Worker *worker, const NodeRequest *request, char *memory, NodeReply *reply);
void worker_close(Worker *worker);

/* Sets the lighting from the inputs, the settings and the file that they name. */
bool update_lighting(Worker *worker, const NodeRequest *request, const char *memory, bool is_draft);

/* Records the worker's own failure, and is false. */
bool refuse(Worker *worker, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The name of a choice. A script from a later lumat may hold one that this lacks, which is NULL. */
#define CHOSEN(index, ...)                                                                         \
    ((size_t)(index) < sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)                      \
         ? (const char *[]){__VA_ARGS__}[index]                                                    \
         : NULL)

static inline float exposure_gain(const Settings *settings) {
    return __builtin_exp2f((float)settings->exposure);
}
