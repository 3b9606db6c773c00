#include "image/formats/tiff_open.h"

#include "base/math/vector.h"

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

static tmsize_t read_bytes(thandle_t handle, void *buffer, tmsize_t wanted) {
    TiffSource *source = handle;
    const size_t at = min_size(source->at, source->bytes.size);
    const size_t size = min_size((size_t)wanted, source->bytes.size - at);
    memcpy(buffer, source->bytes.data + at, size);
    source->at += size;
    return (tmsize_t)size;
}

static toff_t source_size(thandle_t handle) { return ((TiffSource *)handle)->bytes.size; }

static toff_t seek_source(thandle_t handle, toff_t offset, int whence) {
    TiffSource *source = handle;
    const toff_t base = whence == SEEK_CUR   ? source->at
                        : whence == SEEK_END ? source_size(handle)
                                             : 0;
    return source->at = base + offset;
}

TIFF *tiff_open_source(TiffSource *source) {
    source->client = (TiffClient){source, read_bytes, read_bytes, seek_source, source_size};
    return tiff_open(&source->client, "rm");
}

uint16_t tiff_short(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

uint32_t tiff_long(TIFF *tiff, uint32_t tag) {
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}
