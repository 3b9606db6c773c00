#include "image/tiff_open.h"

static int close_nothing(thandle_t handle) { return (void)handle, 0; }

/* Errors come with the client, and warnings without. */
static int on_message(TIFF *tiff, void *user, const char *part, const char *format, va_list args) {
    (void)tiff, (void)part;
    TiffClient *client = user;
    if (client && !*client->complaint)
        vsnprintf(client->complaint, sizeof client->complaint, format, args);
    return 1;
}

TIFF *tiff_open(TiffClient *client, const char *mode) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, client);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
    TIFF *tiff = TIFFClientOpenExt("TIFF", mode, client->handle, client->read, client->write,
                                   client->seek, close_nothing, client->size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

void tiff_close(TIFF **tiff) {
    if (*tiff)
        TIFFClose(*tiff);
}
