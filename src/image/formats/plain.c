/* WebP through libwebp, and BMP and TGA through stb. lumat reads them, and writes none. */
#include "image/formats/codec.h"

#include <stb_image.h>
#include <webp/demux.h>

static Image *with_plain_tags(ImageReading *reading, Image *image) {
    reading->tags.bits = 8, reading->tags.is_straight = true;
    return image;
}

static void demuxer_release(WebPDemuxer **demuxer) { WebPDemuxDelete(*demuxer); }

static bool read_profile(ImageReading *reading) {
    SCOPED(demuxer_release)
    WebPDemuxer *demuxer = WebPDemux(&(WebPData){reading->bytes.data, reading->bytes.size});
    WebPChunkIterator found;
    return !demuxer || !WebPDemuxGetChunk(demuxer, "ICCP", 1, &found) ||
           LIST_APPEND(reading->ctx, &reading->tags.profile, found.chunk.bytes, found.chunk.size);
}

static Image *decode_webp(ImageReading *reading) {
    Context *ctx = reading->ctx;
    const Bytes bytes = reading->bytes;
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(bytes.data, bytes.size, &features) == VP8_STATUS_OK) {
        const uint32_t channels = features.has_alpha ? 4 : 3;
        const Size size = {(uint32_t)features.width, (uint32_t)features.height};
        SCOPED_IMAGE Image *image = coded_image_new(ctx, size, channels);
        if (!image || !read_profile(reading))
            return NULL;
        if ((features.has_alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto)(
                bytes.data, bytes.size, image->codes, pixel_count(size) * channels,
                (int)(size.width * channels)))
            return with_plain_tags(reading, TAKE(image));
    }
    record_failure(ctx, LUMAT_ERROR_FORMAT, "the WebP image is damaged, cut off or animated");
    return NULL;
}

/* stb takes a file that is cut off to go on with zeros. */
typedef struct {
    Bytes rest;
    bool ran_out;
} Source;

static int read_source(void *user, char *buffer, int wanted) {
    enum { READ_AHEAD = 128 }; /* It may ask for that many without needing them all. */
    Source *source = user;
    const size_t size = min_size((size_t)wanted, source->rest.size);
    source->ran_out |= size < (wanted == READ_AHEAD ? 1 : (size_t)wanted);
    memcpy(buffer, source->rest.data, size);
    source->rest = (Bytes){source->rest.data + size, source->rest.size - size};
    return (int)size;
}

static void skip_source(void *user, int count) {
    Source *source = user;
    const size_t size = min_size((size_t)count, source->rest.size);
    source->rest = (Bytes){source->rest.data + size, source->rest.size - size};
}

static int is_at_end(void *user) { return ((Source *)user)->rest.size == 0; }

static Image *decode_by_stb(ImageReading *reading) {
    enum { MOST_PIXELS_IN_BYTE = 64 }; /* In a TGA's longest runs. */
    const stbi_io_callbacks callbacks = {read_source, skip_source, is_at_end};
    Source source = {reading->bytes};
    int width = 0, height = 0, stored = 0;
    if (stbi_info_from_callbacks(&callbacks, &(Source){reading->bytes}, &width, &height, &stored) &&
        fabs((double)width * height) <= (double)reading->bytes.size * MOST_PIXELS_IN_BYTE) {
        const uint32_t channels = stored % 2 ? 3 : 4;
        SCOPED_IMAGE Image *image =
            coded_image_new(reading->ctx, (Size){(uint32_t)width, (uint32_t)abs(height)}, channels);
        if (!image)
            return NULL;
        uint8_t *codes =
            stbi_load_from_callbacks(&callbacks, &source, &width, &height, &stored, (int)channels);
        const bool whole = codes && !source.ran_out &&
                           same_size(image->size, (Size){(uint32_t)width, (uint32_t)height});
        if (whole)
            memcpy(image->codes, codes, pixel_count(image->size) * channels);
        stbi_image_free(codes);
        if (whole)
            return with_plain_tags(reading, TAKE(image));
    }
    record_failure(reading->ctx, LUMAT_ERROR_FORMAT,
                   "the image is damaged or cut off, or is a run-length BMP");
    return NULL;
}

static bool is_webp(Bytes bytes) {
    return has_signature(bytes, "RIFF") && has_signature_at(bytes, 8, "WEBP");
}
static bool is_bmp(Bytes bytes) { return has_signature(bytes, "BM"); }

const Codec WEBP_CODEC = {"WebP", (const char *const[]){".webp", NULL}, is_webp, decode_webp},
            BMP_CODEC = {"BMP", (const char *const[]){".bmp", NULL}, is_bmp, decode_by_stb},
            TGA_CODEC = {"TGA", (const char *const[]){".tga", NULL}, NULL, decode_by_stb};
