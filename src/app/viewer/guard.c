/* Other web sites can make a browser send requests to loopback. These checks turn them away. */
#include "app/viewer/http.h"

#include <stdlib.h>
#include <string.h>

static const char *header(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static const char *after(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* Any port will do, since a tunnel may change it. */
static bool is_loopback(const char *host) {
    const char *port = after(host, "127.0.0.1");
    port = port ? port : after(host, "localhost");
    return port && (!*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]));
}

static bool is_own_page(const Request *request, const char *host) {
    const char *origin = header(request, "Origin"), *site = header(request, "Sec-Fetch-Site");
    const char *origin_host = origin ? after(origin, "http://") : host;
    return origin_host && strcasecmp(origin_host, host) == 0 &&
           (!site || strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0);
}

Reply guard(Request *request) {
    const char *host = header(request, "Host"), *length = header(request, "Content-Length");
    if (!host || !is_loopback(host))
        return reply_text(MHD_HTTP_FORBIDDEN, "the viewer answers only as 127.0.0.1 or localhost");
    if (!is_own_page(request, host))
        return reply_text(MHD_HTTP_FORBIDDEN, "the viewer answers only its own page");
    if (header(request, "Transfer-Encoding"))
        return reply_text(MHD_HTTP_LENGTH_REQUIRED, "an upload must state its length");
    request->size = length ? strtoull(length, NULL, 10) : 0;
    return request->size > UPLOAD_LIMIT
               ? reply_text(MHD_HTTP_CONTENT_TOO_LARGE, "the upload is past the limit of 256 MiB")
               : (Reply){0};
}
