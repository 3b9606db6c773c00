/* One request from the page, and its reply. */
#pragma once

#include <jansson.h>
#include <lumat/lumat.h>
#include <microhttpd.h>

enum { UPLOAD_LIMIT = 256 << 20, CAUSE_BYTES = 1024 };

typedef struct {
    struct MHD_Connection *connection;
    uint8_t *body;
    size_t size, received;
} Request;

/* A query's value, or "" if it is absent. */
const char *request_text(const Request *request, const char *name);
bool request_says(const Request *request, const char *name, const char *value);

/* Numbers between commas. False if they are absent. What is not a number becomes NaN. */
bool request_numbers(const Request *request, const char *name, double *numbers, size_t count);

/* 0 if it is absent. */
float request_number(const Request *request, const char *name);

typedef struct {
    unsigned status;
    const char *type;
    void *data; /* For free(). */
    size_t size;
} Reply;

Reply reply_copy(unsigned status, const char *type, const void *data, size_t size);
Reply reply_text(unsigned status, const char *text);
Reply reply_failure(const lumat_context *ctx);
Reply reply_no_memory(void);

/* Takes the reference. */
Reply reply_json(json_t *value);

/* A file's name or a message, which need not be UTF-8. */
json_t *json_text(const char *text);

/* Width and height in 32 bits, then the screen's bytes, then any floats. */
Reply reply_pixels(lumat_context *ctx, const lumat_image *picture, float exposure,
                   const float *floats, size_t count);

/* The same at the request's exposure, or the picture as a file if it says save=NAME. */
Reply reply_frame(lumat_context *ctx, const Request *request, const lumat_image *picture,
                  const float *floats, size_t count);
