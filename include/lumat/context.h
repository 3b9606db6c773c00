/* The context: threads, callbacks and the last error. */
#ifndef LUMAT_CONTEXT_H
#define LUMAT_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define LUMAT_API extern "C" __attribute__((visibility("default")))
#else
#define LUMAT_API __attribute__((visibility("default")))
#endif

/* An options struct starts with its own size, so that later releases can append fields.
 * A zero field means its default, and a NULL struct means all defaults:
 *     lumat_render(ctx, scene, LUMAT_OPTS(lumat_render_opts, .swap = true), &picture); */
#define LUMAT_OPTS(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})

typedef enum lumat_status {
    LUMAT_OK = 0,
    LUMAT_ERROR_ARGUMENT = 1,    /* The call asks for something that its inputs cannot give. */
    LUMAT_ERROR_FILE = 2,        /* The system could not read or write a file. */
    LUMAT_ERROR_FORMAT = 3,      /* A file is damaged or of the wrong kind. */
    LUMAT_ERROR_UNSUPPORTED = 4, /* A file is valid, but uses what lumat lacks. */
    LUMAT_ERROR_LIMIT = 5,       /* The input is past a limit in docs/limits.md. */
    LUMAT_ERROR_MEMORY = 6,
    LUMAT_ERROR_CANCELLED = 7
} lumat_status;

typedef struct lumat_size {
    uint32_t width, height;
} lumat_size;

/* In pixels, from the top left. */
typedef struct lumat_rect {
    uint32_t x, y, width, height;
} lumat_rect;

/* One call at a time may use a context. Give each of your threads its own. */
typedef struct lumat_context lumat_context;

/* Called on the calling thread, with `done` from 0 to 1. Return false to cancel. */
typedef bool (*lumat_progress_fn)(void *user, const char *task, double done);

/* Called on the calling thread, for input that was usable but suspect. */
typedef void (*lumat_warning_fn)(void *user, const char *message);

/* The library's version, such as "0.2.0". */
LUMAT_API const char *lumat_version(void);

/* Returns NULL if memory has run out. */
LUMAT_API lumat_context *lumat_context_new(void);
LUMAT_API void lumat_context_free(lumat_context *ctx);

/* 0, the default, uses every core. Results do not depend on the number of threads. */
LUMAT_API void lumat_context_set_threads(lumat_context *ctx, uint32_t threads);
LUMAT_API void lumat_context_set_progress(lumat_context *ctx, lumat_progress_fn fn, void *user);
LUMAT_API void lumat_context_set_warning(lumat_context *ctx, lumat_warning_fn fn, void *user);

/* Says that this file is about to be replaced. From then on, any call on this context that would
 * read it, under any name, fails instead. */
LUMAT_API lumat_status lumat_context_claim_output(lumat_context *ctx, const char *path);

/* Ends the calling thread's workers. They otherwise spin for some milliseconds after each call,
 * which an interactive program may need for drawing. Call it before fork() too. */
LUMAT_API void lumat_rest(void);

/* One line on the latest failure, naming the file and the cause. The context owns the text. */
LUMAT_API const char *lumat_context_error(const lumat_context *ctx);

#endif
