#include "app/viewer/exchange.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *request_text(const Request *request, const char *name) {
    const char *text =
        MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
    return text ? text : "";
}

bool request_says(const Request *request, const char *name, const char *value) {
    return strcmp(request_text(request, name), value) == 0;
}

bool request_numbers(const Request *request, const char *name, double *numbers, size_t count) {
    const char *text = request_text(request, name);
    if (!*text)
        return false;
    for (size_t k = 0; k < count; k++) {
        char *end;
        const double number = strtod(text, &end);
        numbers[k] = end > text && *end == (k + 1 < count ? ',' : '\0') ? number : NAN;
        text = end + (*end == ',');
    }
    return true;
}

float request_number(const Request *request, const char *name) {
    double number = 0;
    request_numbers(request, name, &number, 1);
    return (float)number;
}

Reply reply_no_memory(void) { return (Reply){MHD_HTTP_SERVICE_UNAVAILABLE, "text/plain"}; }

Reply reply_copy(unsigned status, const char *type, const void *data, size_t size) {
    void *copy = malloc(size + 1);
    return copy ? (Reply){status, type, memcpy(copy, data, size), size} : reply_no_memory();
}

Reply reply_text(unsigned status, const char *text) {
    return reply_copy(status, "text/plain; charset=utf-8", text, strlen(text));
}

Reply reply_failure(const lumat_context *ctx) {
    return reply_text(MHD_HTTP_BAD_REQUEST, lumat_context_error(ctx));
}

Reply reply_json(json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(value);
    return text ? (Reply){MHD_HTTP_OK, "application/json", text, strlen(text)} : reply_no_memory();
}

json_t *json_text(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    char ascii[1024] = "";
    for (size_t i = 0; text[i] && i + 1 < sizeof ascii; i++)
        ascii[i] = (char)(text[i] & 0x80 ? '?' : text[i]);
    return json_string(ascii);
}

Reply reply_pixels(lumat_context *ctx, const lumat_image *picture, float exposure,
                   const float *floats, size_t count) {
    const lumat_size size = lumat_image_size(picture);
    const size_t end = sizeof size + 4 * (size_t)size.width * size.height,
                 total = end + count * sizeof(float);
    uint8_t *data = malloc(total);
    if (!data)
        return reply_no_memory();
    if (lumat_image_display(ctx, picture, exposure, data + sizeof size)) {
        free(data);
        return reply_failure(ctx);
    }
    memcpy(data, &size, sizeof size);
    if (floats)
        memcpy(data + end, floats, total - end);
    return (Reply){MHD_HTTP_OK, "application/octet-stream", data, total};
}

Reply reply_frame(lumat_context *ctx, const Request *request, const lumat_image *picture,
                  const float *floats, size_t count) {
    const float exposure = request_number(request, "exposure");
    const char *name = request_text(request, "save");
    if (!*name)
        return reply_pixels(ctx, picture, exposure, floats, count);
    Reply file = {MHD_HTTP_OK, "application/octet-stream"};
    return lumat_image_encode(ctx, picture, name,
                              LUMAT_OPTS(lumat_write_opts, .exposure = exposure), &file.data,
                              &file.size)
               ? reply_failure(ctx)
               : file;
}
